/** Carries out the user's commands in one open Tree View, and holds its dialogs and composer. */

import type { View } from '../../../../wire/branches.ts'
import type { Dispose } from '../../../dsh/types.ts'
import { call } from '../../../kit/api.ts'
import { download } from '../../../kit/download.ts'
import { deepSearch } from '../../../kit/links.ts'
import { Cell } from '../../../kit/store.ts'
import { words } from '../text.ts'
import { Asker } from './asker.ts'
import { Conclusion } from './conclusion.ts'
import { failure, type Task } from './failure.ts'
import { hasEnded, lastOf, type Node, pathTo, placeOf } from './nodes.ts'
import { type OpenRequest, orphanedTree } from './open-request.ts'
import type { Panels } from './panels.ts'
import { TreeSource } from './tree-source.ts'
import { isBlank, Unsent } from './unsent.ts'
import { ViewState } from './view-state.ts'

const SAVE_MS = 300

/** What Tree View needs of the conversation that it is a tab of. */
export interface Chat {
  /** Adds text to the composer and shows it. False if the composer cannot take it now. */
  insert(text: string): boolean
  stop(): Promise<unknown>
}

export class TreeController extends Cell<Panels> {
  readonly source: TreeSource
  readonly viewState = new ViewState()
  readonly asker: Asker = new Asker(this)
  readonly unsent: Unsent
  readonly conclusion: Conclusion
  /** The element that has the keyboard focus. */
  canvas: HTMLElement | null = null

  constructor(
    readonly root: string,
    private readonly open: (session: string) => Promise<void>,
    private readonly chat?: Chat,
  ) {
    super({ ready: false, marks: [], uploads: 0 })
    this.source = new TreeSource(root)
    this.unsent = Unsent.of(root)
    this.conclusion = Conclusion.of(root)
    const { composing } = this.unsent.getSnapshot()
    if (composing && (composing.quote || !isBlank(this.unsent.at(composing)))) {
      this.update({ composing })
    }
  }

  update(change: Partial<Panels>): void {
    this.set({ ...this.getSnapshot(), ...change })
    if ('composing' in change) this.unsent.update({ composing: change.composing })
  }

  start(): Dispose {
    const { source, viewState, root: session } = this
    this.conclusion.isShown = true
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
      this.followTree()
    }
    const stops = [
      source.subscribe(show),
      source.watch((branch, retry) => this.conclusion.waits(branch, retry)),
      viewState.subscribe(saveSoon),
      viewState.camera.subscribe(saveSoon),
      viewState.subscribe(() => this.followTree()),
    ]
    return () => {
      this.conclusion.isShown = false
      for (const stop of stops) stop()
      clearTimeout(timer)
      save()
    }
  }

  /** Shows the card that Chat or the search dialog sent the user to. */
  async handleOpenRequest({ card, marks = [], ask }: OpenRequest): Promise<void> {
    const node = await this.goTo(card, marks)
    if (ask && node && hasEnded(node)) return this.asker.compose('followUp', node, ask.quote)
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
    deepSearch.getSnapshot()?.({ sessionId: line.log, turn: turn.turn, question, answer })
  }

  /** Closes the composer, a dialog or the reading pane, and focuses the canvas. An edit is forgotten. */
  dismiss(what: 'composing' | 'reading' | 'renaming' | 'deleting' | 'showsKeys'): void {
    const { composing } = this.getSnapshot()
    if (what === 'composing' && composing?.action === 'edit') this.unsent.take(composing)
    this.update({ [what]: undefined, ...(what === 'reading' && { comparing: undefined }) })
    this.canvas?.focus()
  }

  /** Shows a line beside its nearest relative: a sibling, its parent, or its first branch. */
  compare(node: Node): void {
    const head = this.viewState.node(node.line.session)
    const lines = this.source.getSnapshot().tree?.lines ?? []
    const sibling = head?.parent?.branches.find((other) => other !== head)
    const other = (sibling ?? head?.parent ?? node.branches[0])?.line ?? lines[1]
    this.viewState.select(node)
    this.update({ reading: node.line.session, comparing: other?.session })
  }

  /** Puts another line on one side of a comparison. */
  showOn(side: 'reading' | 'comparing', session: string): void {
    const head = this.viewState.node(session)
    const { composing, [side]: before } = this.getSnapshot()
    const isLeft = composing && composing.at.session === before
    if (isLeft && isBlank(this.unsent.at(composing))) this.update({ composing: undefined })
    this.update({ [side]: session })
    if (head) this.viewState.reveal(head)
  }

  /** Copies a branch into a conversation of its own, and goes there. */
  async promote({ line: { session } }: Node): Promise<void> {
    if (this.getSnapshot().promoting) return
    this.update({ promoting: session })
    await this.attempt('promote', async () => {
      await this.open(await call<string>('tree/promote', { session }))
      orphanedTree.set(undefined)
    })
    this.update({ promoting: undefined })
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
      this.dismiss('deleting')
    })
  }

  /** Has a branch summed up. The summary waits for a click if the user has gone on working. */
  async bringBack(session: string): Promise<void> {
    if (this.conclusion.getSnapshot().writing === session) return
    const hasWaited = await this.conclusion.write(session)
    const { composing } = this.getSnapshot()
    if (hasWaited && (!composing || isBlank(this.unsent.at(composing)))) this.insertSummary(session)
  }

  /** Puts the summary in the composer of its branch's parent. Sending it is left to the user. */
  insertSummary(session: string): void {
    const text = this.unsent.getSnapshot().summaries[session]
    if (!text) return
    const fork = this.viewState.node(session)?.parent
    if (fork?.line.from) {
      const target = fork.line.canContinue ? lastOf(fork) : fork
      const action = fork.line.canContinue ? 'continue' : 'followUp'
      this.unsent.add({ action, at: placeOf(target) }, { text })
      this.viewState.reveal(target)
      this.asker.compose(action, target)
    } else if (!this.chat?.insert(text)) {
      this.update({ lastError: new Error(words.t('unplaced')) })
      return
    }
    this.unsent.keepSummary(session, undefined)
  }

  /** Downloads the path to the end of a line or, without one, the whole tree. */
  export(language: string, leaf?: Node): Promise<void> {
    const request = { session: leaf?.line.session ?? this.root, path: Boolean(leaf), language }
    return this.attempt(leaf ? 'exportPath' : 'exportTree', async () => {
      const markdown = await call<string>('tree/export', request)
      // Its heading has no secret, which the title may have.
      const name = markdown.slice('# '.length, markdown.indexOf('\n')).replace(/\\(.)/g, '$1')
      download(`${name}.md`, markdown, 'text/markdown')
    })
  }

  /** Selects a card and brings it into view. The tree is fetched only if it lacks the card. */
  private async goTo(card: OpenRequest['card'], marks: string[]): Promise<Node | undefined> {
    const find = (): Node | undefined => {
      if (typeof card === 'string') return this.viewState.node(this.source.cardId(card))
      const answers = [...this.viewState.getSnapshot().nodes.values()].filter(
        ({ kind }) => kind === 'answer',
      )
      return 'answerId' in card
        ? answers.find(({ turn }) => turn?.answerId === card.answerId)
        : answers.findLast(
            ({ line, turn }) => line.log === card.latestOf && turn?.status === 'completed',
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

  private async attempt(task: Task, work: () => Promise<unknown> | undefined): Promise<void> {
    this.update({ lastError: undefined })
    await work()?.catch((error: Error) => this.update({ lastError: failure(task, error) }))
    void this.source.refresh()
  }

  /** Closes what belonged to a branch that is gone, and keeps the selected node in the reading pane. */
  private followTree(): void {
    const { ready, reading, comparing, deleting, composing } = this.getSnapshot()
    const { selected } = this.viewState.getSnapshot()
    const isGone = (session?: string): boolean => !!session && !this.viewState.node(session)
    if (!ready) return
    if (isGone(deleting)) this.dismiss('deleting')
    if (composing && isGone(composing.at.session)) {
      const { text } = this.unsent.take(composing)
      this.dismiss('composing')
      if (text.trim()) this.update({ lastError: new Error(words.t('draftLost', { text })) })
    }
    if (isGone(comparing)) this.update({ comparing: undefined })
    if (isGone(reading)) this.update({ reading: selected?.line.session, comparing: undefined })
    if (!reading || !selected) return
    const holds = (session: string | undefined, node: Node | undefined): boolean => {
      const head = this.viewState.node(session)
      return !!head && !!node && pathTo(lastOf(head)).includes(node)
    }
    if (holds(reading, selected) || holds(comparing, selected)) return
    const fork = this.viewState.node(selected.line.session)?.parent
    const side = holds(comparing, fork) && !holds(reading, fork) ? 'comparing' : 'reading'
    this.update({ [side]: selected.line.session })
  }
}
