/** Carries out the user's commands in one open Tree View, and holds its dialogs and composer. */

import type { Action, AskRequest, Place, View } from '../../../../wire/branches.ts'
import type { Dispose } from '../../../dsh/types.ts'
import { call } from '../../../kit/api.ts'
import { download } from '../../../kit/download.ts'
import { deepSearch } from '../../../kit/links.ts'
import { Cell } from '../../../kit/store.ts'
import { words } from '../text.ts'
import { failure, type Task } from './failure.ts'
import { idOf, lastOf, type Node, pathTo, placeOf } from './nodes.ts'
import { type OpenRequest, orphanedTree } from './open-request.ts'
import { TreeSource } from './tree-source.ts'
import { ViewState } from './view-state.ts'

const SAVE_MS = 300

/** What Tree View needs of the conversation that it is a tab of. */
export interface Chat {
  /** Adds text to the composer and shows it. False if the composer cannot take it now. */
  insert(text: string): boolean
  stop(): Promise<unknown>
}

/** A question that is being written. */
export interface Composition {
  action: Exclude<Action, 'retry'>
  at: Place
  quote?: string | undefined
}

export interface ControllerState {
  /** False until the tree and its saved view have come. */
  ready: boolean
  composing?: Composition | undefined
  sending?: boolean
  /** The line whose path the reading pane shows. */
  reading?: string | undefined
  /** Branches, by session. */
  renaming?: string | undefined
  deleting?: string | undefined
  summarizing?: string | undefined
  showsKeys?: boolean
  /** The words that a search found. */
  marks: string[]
  /** Why the last request failed. */
  lastError?: Error | undefined
}

/** Unsent questions, by tree and place. They outlast the tab, which the host unmounts at will. */
const drafts = new Map<string, Cell<string>>()
const lastComposed = new Map<string, Composition | undefined>()
/** A summary may come after its conversation was left and opened again, with a new composer. */
const latestChat = new Map<string, Chat | undefined>()

function draftAt(key: string): Cell<string> {
  const text = drafts.get(key) ?? new Cell('')
  drafts.set(key, text)
  return text
}

export class TreeController extends Cell<ControllerState> {
  readonly source: TreeSource
  readonly viewState = new ViewState()
  /** A summary that the main composer could not take, perhaps because the user had left. */
  readonly pendingSummary: Cell<string>
  /** The element that has the keyboard focus. */
  canvas: HTMLElement | null = null

  constructor(
    readonly root: string,
    private readonly chat?: Chat,
  ) {
    super({ ready: false, marks: [] })
    this.source = new TreeSource(root)
    this.pendingSummary = draftAt(`summary ${root}`)
    const composing = lastComposed.get(root)
    if (composing && (composing.quote || this.textOf(composing).getSnapshot()))
      this.update({ composing })
  }

  update(change: Partial<ControllerState>): void {
    this.set({ ...this.getSnapshot(), ...change })
    lastComposed.set(this.root, this.getSnapshot().composing)
  }

  start(): Dispose {
    const { source, viewState, root: session } = this
    latestChat.set(session, this.chat)
    // A view that cannot be read or kept costs only the scroll position.
    const saved = call<View | null>('tree/view', { session }).catch(() => null)
    let [timer, lastSaved]: [number | undefined, string] = [undefined, '']
    const save = (): void => {
      const view = this.getSnapshot().ready && viewState.view()
      if (!view || JSON.stringify(view) === lastSaved) return
      lastSaved = JSON.stringify(view)
      call('tree/saveView', { session, view }).catch(() => {})
    }
    const saveSoon = (): void => {
      clearTimeout(timer)
      timer = setTimeout(save, SAVE_MS)
    }
    const show = async (): Promise<void> => {
      const { tree } = source.getSnapshot()
      if (!tree) return
      if (this.getSnapshot().ready) return viewState.setTree(tree)
      const view = await saved
      viewState.setTree(tree)
      viewState.restore(view)
      this.update({ ready: true })
      if (this.pendingSummary.getSnapshot()) this.insertSummary(this.pendingSummary.getSnapshot())
    }
    const stops = [
      source.subscribe(show),
      source.watch(),
      viewState.subscribe(saveSoon),
      viewState.camera.subscribe(saveSoon),
      viewState.subscribe(() => this.followSelection()),
    ]
    return () => {
      for (const stop of stops) stop()
      clearTimeout(timer)
      save()
    }
  }

  /** Shows the card that Chat or the search dialog sent the user to. */
  async handleOpenRequest({ card, marks = [], ask }: OpenRequest): Promise<void> {
    const node = await this.goTo(card, marks)
    if (ask && node?.turn?.status === 'completed') return this.compose('followUp', node, ask.quote)
    if (ask) {
      this.update({
        composing: undefined,
        lastError: new Error(words.t('unfinished')),
      })
    }
    this.canvas?.focus()
  }

  research({ line, turn }: Node): void {
    if (!turn) return
    const { question, answer } = turn
    orphanedTree.set(undefined)
    deepSearch.getSnapshot()?.({ sessionId: line.session, turn: turn.turn, question, answer })
  }

  compose(action: Composition['action'], node: Node, quote?: string): void {
    const composing = { action, at: placeOf(node), quote }
    const text = this.textOf(composing)
    if (action === 'edit' && !text.getSnapshot()) text.set(node.turn?.question ?? '')
    this.viewState.select(node)
    this.update({ composing, lastError: undefined })
  }

  textOf({ action, at }: Composition): Cell<string> {
    return draftAt(idOf(at, action === 'edit' ? 'question' : 'answer'))
  }

  /** Closes the composer, a dialog or the reading pane, and focuses the canvas. */
  dismiss(what: 'composing' | 'reading' | 'renaming' | 'deleting' | 'showsKeys'): void {
    this.update({ [what]: undefined })
    this.canvas?.focus()
  }

  /** The composer stays open afterwards, because letters typed on the canvas would run commands. */
  async send(): Promise<void> {
    const { composing, sending } = this.getSnapshot()
    if (!composing || sending) return
    const { action, at, quote } = composing
    const text = this.textOf(composing)
    const question = text.getSnapshot()
    text.set('')
    const place = await this.ask({ ...at, action, question, ...(quote && { quote }) })
    if (place) this.moveDraft(composing, place)
    else {
      text.set([question, text.getSnapshot()].filter(Boolean).join('\n\n'))
      if (action === 'continue') this.moveDraftToEnd(composing)
    }
    this.update({ sending: false })
  }

  async retry(node: Node): Promise<void> {
    if (this.getSnapshot().sending) return
    const at = placeOf(node)
    const place = await this.ask({ ...at, action: 'retry' }, ({ session }) =>
      this.viewState.rename(at.session, session),
    )
    if (!this.getSnapshot().composing) this.canvas?.focus()
    if (place) this.moveDraft({ action: 'continue', at }, place)
    this.update({ sending: false })
  }

  stop({ line: { session, from } }: Node): Promise<void> {
    return this.attempt('stop', () => (from ? call('tree/stop', { session }) : this.chat?.stop()))
  }

  rename(session: string, name: string): Promise<void> {
    this.dismiss('renaming')
    return this.attempt('rename', () => call('tree/rename', { session, name }))
  }

  /** Deletes a branch if it still has the size that the user was shown. */
  delete({ line: { session, size } }: Node): Promise<void> {
    return this.attempt('delete', async () => {
      await call('tree/delete', { session, size })
      const { composing } = this.getSnapshot()
      const target = this.viewState.node(composing?.at.session)
      if (target && pathTo(target).some(({ id }) => id === session)) this.dismiss('composing')
      this.dismiss('deleting')
    })
  }

  /** Puts a summary of a branch in its parent's composer. Sending it is left to the user. */
  async bringBack({ line: { session } }: Node): Promise<void> {
    if (this.getSnapshot().summarizing) return
    this.update({ summarizing: session })
    await this.attempt('bringBack', async () => {
      const summary = await call<string>('tree/summarize', { session })
      const fork = this.viewState.node(session)?.parent
      if (!fork?.line.from) return this.insertSummary(summary)
      const target = fork.line.canContinue ? lastOf(fork) : fork
      const action = fork.line.canContinue ? 'continue' : 'followUp'
      const { composing } = this.getSnapshot()
      const isTyping = composing && this.textOf(composing).getSnapshot() !== ''
      this.addText({ action, at: placeOf(target) }, summary)
      // A question that is being typed keeps the composer, and the summary is saved as the parent's draft.
      if (isTyping) {
        const lastError = new Error(words.t('summaryWaits'))
        return this.update({ lastError })
      }
      this.viewState.reveal(target)
      this.compose(action, target)
    })
    this.update({ summarizing: undefined })
  }

  /** Downloads the path to the end of a line or, without one, the whole tree. */
  export(language: string, leaf?: Node): Promise<void> {
    const request = { session: leaf?.line.session ?? this.root, path: Boolean(leaf), language }
    const title = this.source.getSnapshot().tree?.title ?? this.root
    const name = [title, leaf?.line.from && leaf.line.label].filter(Boolean).join(' - ')
    return this.attempt(leaf ? 'exportPath' : 'exportTree', async () =>
      download(`${name}.md`, await call<string>('tree/export', request), 'text/markdown'),
    )
  }

  private insertSummary(summary: string): void {
    this.pendingSummary.set(latestChat.get(this.root)?.insert(summary) ? '' : summary)
  }

  /** Selects a card and brings it into view. The tree is fetched only if it lacks the card. */
  private async goTo(card: OpenRequest['card'], marks: string[]): Promise<Node | undefined> {
    const find = (): Node | undefined => {
      if (typeof card === 'string') return this.viewState.node(card)
      const answers = [...this.viewState.getSnapshot().nodes.values()].filter(
        ({ kind }) => kind === 'answer',
      )
      return 'answerId' in card
        ? answers.find(({ turn }) => turn?.answerId === card.answerId)
        : answers.findLast(
            ({ line, turn }) => line.session === card.latestOf && turn?.status === 'completed',
          )
    }
    if (!find()) await this.source.refresh()
    const node = find()
    if (node) {
      this.update({ marks })
      this.viewState.reveal(node)
    }
    return node
  }

  /** Moves a refused question below the turns that another tab has added, so it can be sent. */
  private moveDraftToEnd(composing: Composition): void {
    const head = this.viewState.node(composing.at.session)
    const last = head && lastOf(head)
    if (!last || this.getSnapshot().composing !== composing) return
    if (placeOf(last).turn === composing.at.turn) return
    this.viewState.reveal(last)
    this.moveDraft(composing, placeOf(last))
  }

  /** Makes what is typed at `from` the next question after `at`. The composer follows, if it is there. */
  private moveDraft(from: Composition, at: Place): void {
    const to: Composition = { action: 'continue', at }
    const [text, { composing }] = [this.textOf(from), this.getSnapshot()]
    const typed = text.getSnapshot()
    text.set('')
    this.addText(to, typed)
    if (composing && this.textOf(composing) === text) this.update({ composing: to })
  }

  private addText(composing: Composition, added: string): void {
    const text = this.textOf(composing)
    text.set([text.getSnapshot(), added].filter(Boolean).join('\n\n'))
  }

  /** Sets `sending`. Resolves, once the tree shows the outcome, to the new turn if there is one. */
  private async ask(
    request: AskRequest,
    onAccepted?: (place: Place) => void,
  ): Promise<Place | undefined> {
    this.update({ sending: true, lastError: undefined })
    try {
      const place = await call<Place>('tree/ask', request)
      onAccepted?.(place)
      await this.goTo(idOf(place, 'answer'), [])
      return place
    } catch (error) {
      await this.source.refresh()
      const isRetry = request.action === 'retry'
      this.update({ lastError: isRetry ? failure('retry', error as Error) : (error as Error) })
      return undefined
    }
  }

  private async attempt(task: Task, work: () => Promise<unknown> | undefined): Promise<void> {
    this.update({ lastError: undefined })
    await work()?.catch((error: Error) => this.update({ lastError: failure(task, error) }))
    void this.source.refresh()
  }

  private followSelection(): void {
    const [{ reading, deleting }, { selected }] = [this.getSnapshot(), this.viewState.getSnapshot()]
    if (deleting && !this.viewState.node(deleting)) this.dismiss('deleting')
    if (!reading || !selected) return
    // The reading pane keeps its path for as long as the selected node is on it.
    const head = this.viewState.node(reading)
    const isOnPath = head && pathTo(lastOf(head)).includes(selected)
    if (!isOnPath) this.update({ reading: selected.line.session })
  }
}
