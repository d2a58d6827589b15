/** Tells each open Tree View when its tree changes, and passes on answers as they are written. */

import type { TreeEvent } from '../../../shared/tree-events.ts'
import type { Fathom } from '../../feature.ts'

/** The events after which a card looks different. */
const SHOWN = ['user/message', 'assistant/message', 'tool/call', 'turn/end']

export class Feed {
  private readonly subscribers = new Set<{ root: string; send(event: TreeEvent): void }>()
  /** The text so far of each answer that is being written, which no log has yet. */
  private readonly drafts = new Map<string, { turn: number; text: string }>()

  constructor(
    { ctx, events }: Fathom,
    private readonly rootOf: (session: string) => string,
  ) {
    events.addSource('tree', (send, root) => this.subscribe(root, send))
    const changed = (session: string): void => this.publish(session, { type: 'changed' })
    ctx.on('session/event', ({ id }, { type }) => {
      if (SHOWN.includes(type)) changed(id)
    })
    ctx.on('agent/status', ({ agent, status }) => {
      if (status === 'idle') this.drafts.delete(agent.id)
      changed(agent.id)
    })
    ctx.on('agent/assistant-stream', ({ agent: { id: session }, frame }) => {
      if (frame.type === 'start') this.drafts.set(session, { turn: frame.turn, text: '' })
      const draft = this.drafts.get(session)
      if (!draft || frame.type !== 'chunk' || frame.chunk.type !== 'text-delta') return
      const { text } = frame.chunk
      this.publish(session, { type: 'text', session, turn: draft.turn, text, fresh: !draft.text })
      draft.text += text
    })
  }

  /** For a change that no session shows. A subscriber whose tree is not concerned finds nothing new. */
  changedSomewhere(): void {
    for (const subscriber of this.subscribers) subscriber.send({ type: 'changed' })
  }

  private subscribe(root: string, send: (event: TreeEvent) => void): () => void {
    const subscriber = { root, send }
    this.subscribers.add(subscriber)
    send({ type: 'changed' })
    for (const [session, draft] of this.drafts) {
      if (this.rootOf(session) === root) send({ type: 'text', session, ...draft, fresh: true })
    }
    return () => this.subscribers.delete(subscriber)
  }

  private publish(session: string, event: TreeEvent): void {
    const root = this.rootOf(session)
    for (const subscriber of this.subscribers) if (subscriber.root === root) subscriber.send(event)
  }
}
