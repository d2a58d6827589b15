/** The two routes of dsh-session-search. Each passes a request to the engine. */

import { query } from '../../engine/query.ts'
import type { Fathom } from '../../feature.ts'
import { type RouteHandler, serveOutsideApi } from '../../http/routes.ts'
import { offer } from './names.ts'

export function sessionSearchRoutes({ ctx, engine, notices }: Fathom): void {
  for (const action of ['query', 'read']) {
    const path = `/session-search/${action}`
    const forward: RouteHandler<object> = (params, signal) =>
      query(engine, `sessionSearch/${action}`, params, signal)
    ctx.inject(['connection', 'webServer'], (web) => {
      const register = () => serveOutsideApi(web, path, forward)
      offer({ ctx: web, notices }, { name: path, register })
    })
  }
}
