/** The plugin's server half: one engine, and the features that adapt it to the host. */

import type { ChatRequest } from '../wire/research.ts'
import { complete } from './dsh/models.ts'
import { launchFor } from './engine/launch.ts'
import { Engine } from './engine/supervisor.ts'
import type { Fathom, Feature, PluginContext } from './feature.ts'
import { branches } from './features/branches/index.ts'
import { importRoute } from './features/replaced/import.ts'
import { replacedNotice } from './features/replaced/plugins.ts'
import { sessionSearchRoutes } from './features/replaced/session-search.ts'
import { superSearchRoutes, superSearchService } from './features/replaced/super-search.ts'
import { research } from './features/research/index.ts'
import { researchPage } from './features/research/page/routes.ts'
import { searchRoutes } from './features/search/routes.ts'
import { historyTools } from './features/search/tools.ts'
import { status } from './features/status.ts'
import { EventStream } from './http/events.ts'
import { Notices } from './notices.ts'
import type { Settings } from './settings.ts'

export { inject } from './feature.ts'
export { Config } from './settings.ts'
export const name = 'dsh-fathom'

const features: Record<string, Feature> = {
  status,
  events: ({ ctx, events, notices }) => events.serve(ctx, notices),
  models: ({ ctx, engine }) =>
    engine.onRequest<ChatRequest>('host/complete', (request, signal) =>
      complete(ctx, request, signal),
    ),
  historyTools,
  superSearchService,
  superSearchRoutes,
  sessionSearchRoutes,
  searchRoutes,
  researchPage,
  research,
  branches,
  importRoute,
  replacedNotice,
}

export function apply(ctx: PluginContext, settings: Settings): void {
  const notices = new Notices()
  const engine = new Engine(() => launchFor(ctx, settings), notices)
  const fathom: Fathom = { ctx, settings, engine, events: new EventStream(), notices, page: {} }
  let unloaded = false
  ctx.effect(() => () => {
    unloaded = true
    return engine.dispose()
  })
  ctx.on('loader/volatile-update', () => engine.reconfigure())

  // The second plugin to register a name fails, so we go last and give way. The loader is waiting
  // for this very function, which therefore must not wait for the loader.
  void notices.guard('start-up', async () => {
    await ctx.get('loader')?.await()
    if (unloaded) return
    for (const [name, register] of Object.entries(features)) {
      void notices.guard(name, () => register(fathom))
    }
  })
}
