/** `ctx.superSearch`, and the two routes of dsh-super-search that give the same replies. */

import type { Dispose } from '../../dsh/types.ts'
import { query } from '../../engine/query.ts'
import type { Fathom } from '../../feature.ts'
import { serveApi } from '../../http/routes.ts'
import { offer } from './names.ts'

interface Request {
  query?: string
  workspace?: string
  sessionId?: string
  limit?: number
}

interface Workspace {
  cwd?: string
  sessions: number
  messages: number
}

interface SuperSearch {
  search(request?: Request): Promise<object>
  workspaces(): Workspace[]
}

declare module '../../dsh/types.ts' {
  interface Services {
    superSearch: SuperSearch
  }
}

export function superSearchService(fathom: Fathom): void {
  const { ctx, engine } = fathom

  // Callers expect workspaces() to be synchronous, so it gives the list as last seen.
  let known: Workspace[] = []
  const refresh = (): Promise<unknown> =>
    // Not query(): asking again at every start would keep a crashing engine going for ever.
    engine.request<Workspace[]>('superSearch/workspaces', {}).then(
      (workspaces) => {
        known = workspaces
      },
      // The list stays as it was. The supervisor reports an engine that does not run.
      () => {},
    )
  engine.onNotification('$/started', refresh)
  const service: SuperSearch = {
    search: async (request = {}) => (await Promise.all([search(fathom, request), refresh()]))[0],
    workspaces: () => {
      void refresh()
      return known
    },
  }
  const register = (): Dispose | undefined =>
    ctx.get('superSearch') ? undefined : ctx.provide('superSearch', service)
  offer(fathom, { name: 'ctx.superSearch', register, onlyForOwner: true })
}

export function superSearchRoutes(fathom: Fathom): void {
  type Params = Partial<Record<'q' | 'sessionId' | 'workspace' | 'limit', string>>
  serveApi<Params>(fathom, 'GET', '/api/super-search', (params, signal) => {
    const { q = '', sessionId, workspace, limit = '' } = params
    const request = { query: q, sessionId, workspace, limit: Number.parseInt(limit, 10) }
    return search(fathom, request, signal)
  })
  serveApi(fathom, 'GET', '/api/super-search/workspaces', async (_params, signal) => ({
    workspaces: await query(fathom.engine, 'superSearch/workspaces', {}, signal),
  }))
}

function search(fathom: Fathom, request: Request, signal?: AbortSignal): Promise<object> {
  const params = { ...request, maxResults: fathom.settings.maxResults.get() }
  return query(fathom.engine, 'superSearch/search', params, signal)
}
