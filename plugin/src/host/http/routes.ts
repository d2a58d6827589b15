/** JSON routes for the browser, behind the host's own check of cookie and origin. */

import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Context, Dispose, Scope } from '../dsh/types.ts'
import { messageOf, RpcError } from '../engine/rpc.ts'
import type { Notices } from '../notices.ts'

/** Gets a GET's query string as an object, or a POST's JSON. `signal` aborts if the caller goes. */
export type RouteHandler<Params> = (params: Params, signal: AbortSignal) => unknown

const STATUS_BY_CODE: Record<string, number> = {
  SESSION_NOT_FOUND: 404,
  TOO_LARGE: 413,
  INTERNAL: 500,
  BUSY: 503,
  ENGINE_STOPPED: 503,
  ENGINE_UNAVAILABLE: 503,
}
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
    const [status, body] = await answer(async () => {
      const params = method === 'GET' ? queryOf(request.url) : await jsonOf(request)
      return handle(params as Params, request.signal)
    })
    return new Response(body, { status, headers: HEADERS })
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

async function answer(work: () => unknown): Promise<[status: number, body: string]> {
  try {
    return [200, JSON.stringify((await work()) ?? null)]
  } catch (error) {
    const code = error instanceof RpcError ? error.code : 'INTERNAL'
    return [STATUS_BY_CODE[code] ?? 400, JSON.stringify({ error: messageOf(error), code })]
  }
}

function queryOf(url: string): Record<string, string> {
  return Object.fromEntries(new URL(url, 'http://localhost').searchParams)
}

function jsonOf(request: Request): Promise<unknown> {
  return request.json().catch((error: unknown) => {
    throw new RpcError('INVALID_PARAMS', `The body is not JSON: ${messageOf(error)}`)
  })
}
