/**
 * The page's one stream of server-sent events, which all features share, because a browser opens
 * only six connections to a host.
 *
 * `GET /api/fathom/events?topic=research&topic=tree:ID` follows those topics. A topic is the name of
 * a source, and perhaps an argument after a colon. Each message is `{topic, event}`. With
 * `language=zh`, the notices in it are in Chinese.
 */

import { LANGUAGE_PARAMETER } from '../../shared/language.ts'
import type { Dispose, Scope } from '../dsh/types.ts'
import type { Notices } from '../notices.ts'
import { languageOf, notice, wordedJson } from '../wording.ts'
import { failure, toResponse } from './routes.ts'

/**
 * Begins to tell one reader about a topic, until what it returns is called. Nothing is kept for a
 * reader who is away, so the first event should let it catch up.
 */
export type Source = (send: (event: unknown) => void, argument: string) => Dispose

const PATH = '/api/fathom/events'
const HEADERS = { 'content-type': 'text/event-stream', 'cache-control': 'no-store, no-transform' }
const MAX_TOPICS = 32
/** A reader with so many events unread is cut off. It catches up when it connects again. */
const MAX_BACKLOG = 2000

export class EventStream {
  private readonly sources = new Map<string, Source>()
  private readonly readers = new Set<Dispose>()

  /** Makes `source` the one for the topics `name` and `name:…`. */
  addSource(name: string, source: Source): void {
    this.sources.set(name, source)
  }

  /** Serves the stream, in the profiles that have a web server. */
  serve(ctx: Scope, notices: Notices): void {
    const fetch = async (request: Request): Promise<Response> => this.open(request)
    ctx.inject(['connection'], (web) => {
      void notices.guard(PATH, () =>
        web.effect(() => {
          const route = { path: PATH, requestBody: 'buffered', fetch } as const
          const unregister = web.connection.fetch.register({ ...route, methods: ['GET'] })
          return () => {
            unregister()
            for (const close of this.readers) close()
          }
        }),
      )
    })
  }

  private open({ url, signal }: Request): Response {
    const { searchParams } = new URL(url)
    const topics = new Set(searchParams.getAll('topic'))
    const language = languageOf(searchParams.get(LANGUAGE_PARAMETER))
    if (topics.size > MAX_TOPICS) {
      return toResponse(failure(notice('TooManyTopics', { limit: MAX_TOPICS }), language))
    }
    const stops: Dispose[] = []
    let stream: ReadableStreamDefaultController<Uint8Array>
    const leave = (): boolean => {
      for (const stop of stops.splice(0)) stop()
      return this.readers.delete(close)
    }
    const close = (): unknown => leave() && stream.close()
    const write = (text: string): void => {
      if (!this.readers.has(close)) return
      if ((stream.desiredSize ?? 0) < -MAX_BACKLOG) close()
      else stream.enqueue(Buffer.from(`${text}\n\n`))
    }
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => {
        stream = controller
      },
      cancel: () => void leave(),
    })

    this.readers.add(close)
    signal.addEventListener('abort', close)
    // A comment, so that the headers go out before any event does.
    write(':')
    for (const topic of topics) {
      const [name = '', ...argument] = topic.split(':')
      const send = (event: unknown): void =>
        write(`data: ${wordedJson({ topic, event }, language)}`)
      const stop = this.sources.get(name)?.(send, argument.join(':'))
      if (stop) stops.push(stop)
    }
    if (signal.aborted) close()
    return new Response(body, { headers: HEADERS })
  }
}
