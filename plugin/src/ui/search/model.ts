/** The state of one opening of the dialog: what was asked, what was found, what is selected. */

import type { Hit, SearchReply, SessionResult } from '../../wire/search.ts'
import { call } from '../api.ts'
import { Cell } from '../store.ts'
import { type Filters, NO_FILTERS, requestFor } from './filters.ts'

/** Conversations fetched at a time: a screenful or two. */
const PAGE = 12
/** The most that the list grows to. Beyond that, narrowing the search serves better. */
const MAX_LISTED = 200
const SNIPPET_COLUMNS = 104
/** How often to ask again while the index is being built. */
const INDEXING_POLL_MS = 400

/** One row that can be selected. */
export interface Choice {
  key: string
  session: SessionResult
  /** Missing for a conversation without messages. */
  hit: Hit | undefined
}

export interface Found {
  /** The query that was answered. */
  query: string
  reply: SearchReply
  /** The rows of each conversation, in the order of `reply.results`. */
  groups: Choice[][]
}

export interface SearchState {
  filters: Filters
  /** The latest answer. While `pending`, it is to an earlier question. */
  found: Found | undefined
  error: Error | undefined
  pending: boolean
  selected: Choice | undefined
}

export class SearchModel extends Cell<SearchState> {
  private query = ''
  private limit = PAGE
  private asking = new AbortController()
  /** Aborts when the user asks something else. */
  private question = new AbortController()
  private answered: Promise<void> = Promise.resolve()
  private poll: ReturnType<typeof setTimeout> | undefined

  constructor() {
    super({
      filters: NO_FILTERS,
      found: undefined,
      error: undefined,
      pending: true,
      selected: undefined,
    })
    this.search()
  }

  setQuery(query: string): void {
    if (query === this.query) return
    this.query = query
    this.search()
  }

  setFilters(change: Partial<Filters>): void {
    this.update({ filters: { ...this.getSnapshot().filters, ...change } })
    this.search()
  }

  /** Asks anew, from the top. */
  search(): void {
    this.question.abort()
    this.question = new AbortController()
    this.limit = PAGE
    this.answered = this.ask(false)
    if (!this.getSnapshot().pending) this.update({ pending: true })
  }

  /** Lengthens the list, if there is more. */
  showMore(): void {
    const { found, pending } = this.getSnapshot()
    const listed = found?.groups.length ?? 0
    if (pending || listed < this.limit || listed >= Math.min(found?.reply.total ?? 0, MAX_LISTED)) {
      return
    }
    this.limit = Math.min(this.limit + 2 * PAGE, MAX_LISTED)
    void this.ask(true)
  }

  select(selected: Choice | undefined): void {
    if (selected && selected !== this.getSnapshot().selected) this.update({ selected })
  }

  /** Selects the next or the previous row, or the first row of such a conversation. */
  move(step: 1 | -1, unit: 'hit' | 'conversation'): void {
    const { found, selected } = this.getSnapshot()
    if (!found || !selected) return
    const stops = unit === 'hit' ? found.groups.flat().map((choice) => [choice]) : found.groups
    const next = stops.findIndex((stop) => stop.includes(selected)) + step
    this.select(stops[next]?.[0])
    if (next >= stops.length - 2) this.showMore()
  }

  /** The selected row once the current query is answered; nothing if the user moves on first. */
  async choice(): Promise<Choice | undefined> {
    const { signal } = this.question
    await this.answered
    return signal.aborted ? undefined : this.getSnapshot().selected
  }

  dispose(): void {
    this.question.abort()
    this.asking.abort()
    clearTimeout(this.poll)
  }

  private async ask(keepSelection: boolean): Promise<void> {
    clearTimeout(this.poll)
    this.asking.abort()
    this.asking = new AbortController()
    const { signal } = this.asking
    const { query, limit } = this
    const request = {
      ...requestFor(query, this.getSnapshot().filters),
      limit,
      snippetWidth: SNIPPET_COLUMNS,
      acceptIncomplete: true,
    }
    try {
      const reply = await call<SearchReply>('search', request, signal)
      if (signal.aborted) return
      const groups = reply.results.map(choicesOf)
      const key = keepSelection ? this.getSnapshot().selected?.key : undefined
      const selected = groups.flat().find((choice) => choice.key === key) ?? groups[0]?.[0]
      this.update({ found: { query, reply, groups }, selected, error: undefined, pending: false })
      if (reply.indexing) this.poll = setTimeout(() => this.ask(true), INDEXING_POLL_MS)
    } catch (error) {
      if (signal.aborted) return
      this.update({ found: undefined, selected: undefined, error: error as Error, pending: false })
    }
  }

  private update(change: Partial<SearchState>): void {
    this.set({ ...this.getSnapshot(), ...change })
  }
}

function choicesOf(session: SessionResult): Choice[] {
  // The heading shows a matching title already, so it gets a row only if nothing else matched.
  const messages = session.hits.filter((hit) => hit.role !== 'title')
  return (messages.length > 0 ? messages : [session.hits[0]]).map((hit) => ({
    key: `${session.sessionId} ${hit?.seq} ${hit?.role}`,
    session,
    hit,
  }))
}
