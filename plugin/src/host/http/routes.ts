/**
 * JSON routes for the browser, behind the host's own check of cookie and origin.
 *
 * Notices become sentences here, in replies and in errors, in the language that the request names.
 */

import type { IncomingMessage, ServerResponse } from 'node:http'
import { LANGUAGE_HEADER } from '../../shared/language.ts'
import type { Context, Dispose, Scope } from '../dsh/types.ts'
import { messageOf, noticeOf, RpcError } from '../engine/rpc.ts'
import type { Notices } from '../notices.ts'
import {
  codeOf,
  type Language,
  languageOf,
  type Notice,
  notice,
  statusOf,
  wordedJson,
} from '../wording.ts'

/** Gets a GET's query string as an object, or a POST's JSON. `signal` aborts if the caller goes. */
export type RouteHandler<Params> = (
  params: Params,
  signal: AbortSignal,
  language?: Language,
) => unknown

type Answer = [status: number, body: string]

/** Far more than any request needs, and less than the 128 levels that the engine can read. */
const MAX_DEPTH = 64
/** `no-transform` keeps the host from compressing, which takes longer than sending to a local page. */
const HEADERS = {
  'cache-control': 'no-store, no-transform',
  'content-type': 'application/json; charset=utf-8',
}

/** Serves a path under `/api/`, in the profiles that have a web server. */
export function serveApi<Params>(
  { ctx, notices }: { ctx: Scope; notices: Notices },
  method: 'GET' | 'POST',
  path: `/api/${string}`,
  handle: RouteHandler<Params>,
): void {
  const fetch = async (request: Request): Promise<Response> => {
    const language = languageOf(request.headers.get(LANGUAGE_HEADER))
    const work = async (): Promise<unknown> => {
      const params = method === 'GET' ? queryOf(request.url) : await bodyOf(request)
      return handle(params as Params, request.signal, language)
    }
    return toResponse(await answer(work, language))
  }
  ctx.inject(['connection'], (web) => {
    void notices.guard(path, () =>
      web.effect(() =>
        web.connection.fetch.register({ path, methods: [method], requestBody: 'buffered', fetch }),
      ),
    )
  })
}

/**
 * Serves GET on a path outside `/api/`, where the host checks nothing unless asked to. Returns
 * nothing if another plugin has the path.
 */
export function serveOutsideApi<Params>(
  web: Context<'connection' | 'webServer'>,
  path: string,
  handle: RouteHandler<Params>,
): Dispose | undefined {
  const handler = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const admission = web.connection.admit(request)
    if ('rejection' in admission) {
      response.writeHead(admission.rejection).end()
    } else if (request.method !== 'GET') {
      response.writeHead(405, { ...HEADERS, allow: 'GET' }).end('{"error":"method not allowed"}')
    } else {
      const gone = new AbortController()
      response.on('close', () => gone.abort())
      const [status, body] = await answer(() =>
        handle(queryOf(request.url ?? '') as Params, gone.signal),
      )
      response.writeHead(status, HEADERS).end(body)
    }
  }
  try {
    return web.effect(() => web.webServer.register({ kind: 'exact', path, handler }))
  } catch {
    // The host refuses a route only when its path is taken.
    return undefined
  }
}

/** The answer to a request that failed. Its code decides the status. */
export function failure(error: Notice, language?: Language): Answer {
  const code = codeOf(error)
  return [statusOf(code), wordedJson({ error, code }, language)]
}

export function toResponse([status, body]: Answer): Response {
  return new Response(body, { status, headers: HEADERS })
}

async function answer(work: () => unknown, language?: Language): Promise<Answer> {
  try {
    return [200, wordedJson((await work()) ?? null, language)]
  } catch (error) {
    return failure(noticeOf(error), language)
  }
}

function queryOf(url: string): Record<string, string> {
  return Object.fromEntries(new URL(url, 'http://localhost').searchParams)
}

async function bodyOf(request: Request): Promise<object> {
  const body: unknown = await request.json().catch((error: unknown) => {
    throw new RpcError(notice('BodyNotJson', { detail: messageOf(error) }))
  })
  if (!isNested(body) || Array.isArray(body)) throw new RpcError(notice('BodyNotAnObject'))
  if (isDeeperThan(MAX_DEPTH, body)) throw new RpcError(notice('BodyTooDeep', { limit: MAX_DEPTH }))
  return body
}

function isNested(value: unknown): value is object {
  return typeof value === 'object' && value !== null
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (!isNested(value)) return false
  return levels === 0 || Object.values(value).some((part) => isDeeperThan(levels - 1, part))
}
