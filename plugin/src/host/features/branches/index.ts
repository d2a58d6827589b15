/** Branches: the routes of Tree View, and the host's services as the engine needs them. */

import type { Upload } from '../../../shared/attachments.ts'
import type { AskRequest, Attachment, Fork, Promotion, Question } from '../../../wire/branches.ts'
import type { Catalogue } from '../../../wire/research.ts'
import { catalogue } from '../../dsh/models.ts'
import { requireHost } from '../../dsh/needs.ts'
import { query } from '../../engine/query.ts'
import type { Fathom } from '../../feature.ts'
import { serveApi } from '../../http/routes.ts'
import { attach, image } from './attachments.ts'
import { promote } from './copy.ts'
import { Feed } from './feed.ts'
import { BranchSessions } from './sessions.ts'

type Sessions = { sessions: string[] }

export function branches(fathom: Fathom): void {
  const { ctx, engine, settings } = fathom
  const sessions = new BranchSessions(ctx, (url) =>
    engine.request('tree/checkAddress', { url, allowedHosts: settings.allowedHosts.get() }),
  )
  const feed = new Feed(fathom, (id) => sessions.rootOf(id))

  engine.onRequest('branch/running', (some: Sessions) => sessions.running(some.sessions))
  engine.onRequest('branch/fork', (fork: Fork) => sessions.fork(fork))
  engine.onRequest('branch/send', (question: Question) => sessions.send(question))
  engine.onRequest('branch/stop', (some: Sessions) => sessions.stop(some.sessions))
  engine.onRequest('branch/archive', (some: Sessions) => sessions.archive(some.sessions))
  engine.onRequest('branch/promote', (promotion: Promotion) => promote(ctx, promotion))
  const models = (): Promise<Catalogue> => {
    requireHost(ctx, 'PartModels')
    return catalogue(ctx)
  }
  engine.onRequest('branch/models', models)

  const post = <Params>(name: string, handle: (params: Params, signal: AbortSignal) => unknown) =>
    serveApi(fathom, 'POST', `/api/fathom/tree/${name}`, handle)
  const change = (name: string, params: unknown): Promise<unknown> =>
    engine.request(`tree/${name}`, params).finally(() => feed.changedSomewhere())
  for (const name of ['get', 'find', 'steps', 'export', 'summarize', 'view', 'saveView']) {
    post(name, (params: object, signal) => query(engine, `tree/${name}`, params, signal))
  }
  for (const name of ['rename', 'delete', 'stop', 'promote'])
    post(name, (params) => change(name, params))
  post('ask', (params: AskRequest) => change('ask', { ...params, web: settings.branchWeb.get() }))
  post('models', async () => (await models()).models)
  post('attach', (upload: Upload) => attach(ctx, upload))
  post('image', (attachment: Attachment) => image(ctx, attachment))
}
