/** Writes and sends the questions of one open Tree View. */

import { MAX_ATTACHMENT_MIB } from '../../../../shared/attachments.ts'
import type { AskRequest, Attachment, Place } from '../../../../wire/branches.ts'
import { type ApiError, call } from '../../../kit/api.ts'
import { words } from '../text.ts'
import { failure } from './failure.ts'
import { idOf, lastOf, type Node, placeOf } from './nodes.ts'
import type { Panels } from './panels.ts'
import type { TreeSource } from './tree-source.ts'
import { type Composition, cardOf, isBlank, newId, type Unsent } from './unsent.ts'
import type { ViewState } from './view-state.ts'

/** What it needs of the controller that it is a part of. */
interface Controller {
  source: TreeSource
  viewState: ViewState
  unsent: Unsent
  getSnapshot(): Panels
  update(change: Partial<Panels>): void
}

export class Asker {
  constructor(private readonly controller: Controller) {}

  compose(action: Composition['action'], node: Node, quote?: string): void {
    const { controller } = this
    const composing = { action, at: placeOf(node), quote }
    if (action === 'edit' && isBlank(controller.unsent.at(composing))) {
      const { question: text = '', attachments = [] } = node.turn ?? {}
      controller.unsent.change(composing, { text, attachments })
    }
    controller.viewState.select(node)
    controller.update({ composing, lastError: undefined })
  }

  /** Has the host store files, and adds them to the question that is being written. */
  async attach(files: File[]): Promise<void> {
    const { controller } = this
    const count = (by: number): void =>
      controller.update({ uploads: controller.getSnapshot().uploads + by })
    const { composing } = controller.getSnapshot()
    if (!composing) return
    controller.update({ lastError: undefined })
    count(files.length)
    for (const file of files) {
      await upload(file).then(
        (attachment) => controller.unsent.add(composing, { attachments: [attachment] }),
        (lastError: Error) => controller.update({ lastError }),
      )
      count(-1)
    }
  }

  /** The composer stays open afterwards, because letters typed on the canvas would run commands. */
  async send(): Promise<void> {
    const { controller } = this
    const { unsent } = controller
    const { composing, sending } = controller.getSnapshot()
    if (!composing || sending) return
    const { action, at, quote } = composing
    const question = { id: newId(), ...unsent.take(composing) }
    unsent.update({ sending: { composing, question } })
    const { id, text, attachments, models } = question
    const request = { ...at, action, question: text, attachments, id, ...(quote && { quote }) }
    const chosen = action === 'continue' ? models.slice(0, 1) : models
    try {
      const [first, second] = await this.ask(
        chosen.length > 0 ? chosen.map((model) => ({ ...request, model })) : [request],
      )
      unsent.update({ sending: undefined })
      if (first) this.move(composing, first)
      if (first && second) controller.update({ reading: first.session, comparing: second.session })
    } catch (error) {
      unsent.takeBack()
      controller.update({ lastError: error as Error })
      const isLate = action === 'continue' && (error as ApiError).code === 'TREE_CHANGED'
      if (isLate) this.moveToEnd(composing)
    }
    controller.update({ sending: false })
  }

  retry(node: Node): Promise<void> {
    const { composing } = this.controller.getSnapshot()
    const isOpenHere = composing && cardOf(composing) === idOf(placeOf(node), 'answer')
    const [model] = isOpenHere ? this.controller.unsent.at(composing).models : []
    return this.sendAtOnce('retry', { ...placeOf(node), action: 'retry', ...(model && { model }) })
  }

  /** Has the model go on with an answer that reached its limit: in a branch, if it is the main conversation's. */
  resume(node: Node): Promise<void> {
    const action = node.line.canContinue ? 'continue' : 'followUp'
    const request = { ...placeOf(node), action, question: words.t('resumeQuestion') } as const
    return this.sendAtOnce('resume', { ...request, id: 'resume' })
  }

  private async sendAtOnce(task: 'retry' | 'resume', request: AskRequest): Promise<void> {
    const { controller } = this
    if (controller.getSnapshot().sending) return
    const { session, turn, action } = request
    try {
      const [place] = await this.ask([request])
      if (place && action === 'continue') this.move({ action, at: { session, turn } }, place)
    } catch (error) {
      controller.update({ lastError: failure(task, error as Error) })
    }
    controller.update({ sending: false })
  }

  /** Sets `sending`. Settles once the tree shows the outcome. */
  private async ask(requests: AskRequest[]): Promise<Place[]> {
    const { controller } = this
    controller.update({ sending: true, lastError: undefined })
    const places: Place[] = []
    try {
      for (const request of requests) places.push(await deliver(request))
    } finally {
      await controller.source.refresh()
    }
    controller.update({ marks: [] })
    for (const place of places.toReversed()) {
      const node = controller.viewState.node(idOf(place, 'answer'))
      if (node) controller.viewState.reveal(node)
    }
    return places
  }

  /** Moves a refused question below the turns that another tab has added, so it can be sent. */
  private moveToEnd(composing: Composition): void {
    const { controller } = this
    const head = controller.viewState.node(composing.at.session)
    const last = head && lastOf(head)
    if (!last || controller.getSnapshot().composing !== composing) return
    if (placeOf(last).turn === composing.at.turn) return
    controller.viewState.reveal(last)
    this.move(composing, placeOf(last))
  }

  /** Makes what is typed at `from` the next question after `at`. The composer follows, if it is there. */
  private move(from: Composition, at: Place): void {
    const { controller } = this
    const [to, { composing }] = [{ action: 'continue', at } as const, controller.getSnapshot()]
    const typed = controller.unsent.take(from)
    controller.unsent.add(to, typed)
    if (typed.models.length > 0) controller.unsent.change(to, { models: typed.models })
    if (composing && cardOf(composing) === cardOf(from)) controller.update({ composing: to })
  }
}

/** Sends it once more if the reply is lost, before the user can change it into a second question. */
function deliver(request: AskRequest): Promise<Place> {
  return call<Place>('tree/ask', request).catch((error: ApiError) => {
    if (!request.id || error.code !== 'UNREACHABLE') throw error
    return call<Place>('tree/ask', request)
  })
}

async function upload(file: File): Promise<Attachment> {
  const { name, type: mediaType, size } = file
  if (size > MAX_ATTACHMENT_MIB << 20) {
    throw new Error(words.t('tooLarge', { name, mib: MAX_ATTACHMENT_MIB }))
  }
  const address = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(reader.result as string)
    reader.onerror = () => reject(new Error(words.t('unreadable', { name })))
    reader.readAsDataURL(file)
  })
  return call('tree/attach', { name, mediaType, data: address.split(',')[1] ?? '' })
}
