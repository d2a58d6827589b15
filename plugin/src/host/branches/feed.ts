/** Tells each open Tree View when its tree changes, and passes on answers as they are written. */

import type { TreeEvent } from '../../shared/tree-events.ts'
import type { Scope } from '../dsh.ts'

/** The events after which a card looks different. */
const SHOWN = ['user/message', 'assistant/message', 'tool/call', 'turn/end']

interface Reader {
  root: string
  send(event: TreeEvent): void
  close(): void
}

export class Feed {
  private readonly readers = new Set<Reader>()
  /** The text so far of each answer that is being written, which no log has yet. */
  private readonly drafts = new Map<string, { turn: number; text: string }>()

  constructor(
    ctx: Scope,
    private readonly rootOf: (session: string) => string,
  ) {
    const changed = (session: string): void => this.tell(session, { type: 'changed' })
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
      this.tell(session, { type: 'text', session, turn: draft.turn, text, fresh: !draft.text })
      draft.text += text
    })
    ctx.effect(() => () => {
      for (const reader of this.readers) reader.close()
    })
  }

  /** For a change that no session shows. A reader whose tree is not concerned finds nothing new. */
  changedSomewhere(): void {
    for (const reader of this.readers) reader.send({ type: 'changed' })
  }

  /** The stream of server-sent events for one tree. */
  open(root: string, gone: AbortSignal): Response {
    const start = (stream: ReadableStreamDefaultController<Uint8Array>): void => {
      const attempt = (write: () => void): void => {
        try {
          write()
        } catch {
          // The page has gone, and the stream with it.
          this.readers.delete(reader)
        }
      }
      const reader: Reader = {
        root,
        send: (event) =>
          attempt(() => stream.enqueue(Buffer.from(`data: ${JSON.stringify(event)}\n\n`))),
        close: () => attempt(() => this.readers.delete(reader) && stream.close()),
      }
      this.readers.add(reader)
      gone.addEventListener('abort', reader.close)
      reader.send({ type: 'changed' })
      for (const [session, draft] of this.drafts) {
        if (this.rootOf(session) === root)
          reader.send({ type: 'text', session, ...draft, fresh: true })
      }
    }
    const headers = { 'content-type': 'text/event-stream', 'cache-control': 'no-store' }
    return new Response(new ReadableStream({ start }), { headers })
  }

  private tell(session: string, event: TreeEvent): void {
    const root = this.rootOf(session)
    for (const reader of this.readers) if (reader.root === root) reader.send(event)
  }
}
