/** JSON routes for the browser, behind the host's own check of cookie and origin. */

import { messageOf, RpcError } from './engine/rpc.ts'
import type { Fathom } from './feature.ts'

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
const HEADERS = { 'cache-control': 'no-store', 'content-type': 'application/json; charset=utf-8' }

/** Serves a path under `/api/`, in the profiles that have a web server. */
export function serveApi<Params>(
  { ctx, notices }: Fathom,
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
