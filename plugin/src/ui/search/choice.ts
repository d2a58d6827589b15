/** The rows of the list. */

import type { Hit, SessionResult } from '../../wire/search.ts'

/** One row that can be selected. */
export interface Choice {
  key: string
  session: SessionResult
  /** Missing for a conversation without messages. */
  hit: Hit | undefined
  /** Set on the row that stands for so many hits not listed yet. Its `hit` is the last listed. */
  unlisted?: number
}

/** What tells a hit from the others of its conversation. */
export function keyOf(hit: Hit | undefined): string {
  return `${hit?.seq} ${hit?.role}`
}

/** The hits to list unasked: all if they have all come, and otherwise two above "more matches". */
export function firstHits({ hits, hitCount }: SessionResult): Hit[] {
  const rest = hitCount > hits.length ? hits.filter((hit) => hit.role !== 'title').slice(2) : []
  return hits.filter((hit) => !rest.includes(hit))
}

export function choicesOf(session: SessionResult): Choice[] {
  const { sessionId, hits, hitCount } = session
  // The heading shows a matching title already, so it gets a row only if nothing else matched.
  const messages = hits.filter((hit) => hit.role !== 'title')
  const rows: Choice[] = (messages.length > 0 ? messages : [hits[0]]).map((hit) => ({
    key: `${sessionId} ${keyOf(hit)}`,
    session,
    hit,
  }))
  const unlisted = hitCount - hits.length
  if (unlisted > 0) rows.push({ key: `${sessionId} more`, session, hit: messages.at(-1), unlisted })
  return rows
}

/** The conversation that a row opens. For a branch, that is the one that its tree grows from. */
export function conversationOf({ sessionId, branch }: SessionResult): string {
  return branch?.rootId ?? sessionId
}
