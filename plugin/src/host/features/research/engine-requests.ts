/** Answers what a research run asks of the host: a model, a search, pages, a conversation and the user. */

import type { Ask, CloseConversation, OpenConversation } from '../../../wire/research.ts'
import { catalogue } from '../../dsh/models.ts'
import { requireHost } from '../../dsh/needs.ts'
import { noticeOf } from '../../engine/rpc.ts'
import type { Fathom } from '../../feature.ts'
import { notice, worded } from '../../wording.ts'
import { Conversation } from './conversation.ts'
import { ask } from './questions.ts'
import { currentValues } from './settings.ts'
import { fetchPage, fetchProvider, search } from './web.ts'

export function serveRuns(fathom: Fathom): void {
  const { ctx, engine, settings } = fathom
  engine.onRequest('host/models', () => {
    requireHost(ctx, 'PartResearch')
    return catalogue(ctx)
  })
  engine.onRequest<Parameters<typeof search>[1]>('host/search', (request, signal) =>
    search(ctx, request, signal),
  )
  engine.onRequest('host/fetchProvider', () => ({ id: fetchProvider(ctx) }))
  engine.onRequest<Parameters<typeof fetchPage>[1]>('host/fetch', (request, signal) =>
    fetchPage(ctx, request, signal),
  )
  engine.onRequest<Ask>('host/ask', (request, signal) =>
    ask(ctx, request, signal, () =>
      engine.notify('research/hold', { dir: request.dir, settings: currentValues(settings) }),
    ),
  )
  engine.onNotification<{ text: string }>('research/log', ({ text }) =>
    console.error(`dsh-fathom: ${text}`),
  )
  serveConversations(fathom)
}

function serveConversations({ ctx, engine, page, settings }: Fathom): void {
  const open = new Map<string, Conversation>()
  const closing = new Map<string, Promise<void>>()
  const close = async ({ sessionId, ...how }: CloseConversation): Promise<object> => {
    const closed = open
      .get(sessionId)
      ?.close(how)
      .finally(() => closing.delete(sessionId))
    open.delete(sessionId)
    if (closed) closing.set(sessionId, closed)
    await closed
    return {}
  }

  engine.onRequest<OpenConversation>('host/openConversation', async (request, signal) => {
    const { dir, noted, workspace } = request
    // A run may be resumed while its conversation is still being closed.
    await Promise.allSettled([closing.get(request.sessionId ?? '')])
    // A copy of a run's folder names the same conversation as the original.
    if (open.has(request.sessionId ?? '')) delete request.sessionId
    const steer = (note: string): Promise<string> =>
      engine.request('research/steer', { dir, note, settings: currentValues(settings) }).then(
        () => noted,
        (error) => worded(noticeOf(error), page.language),
      )
    const conversation = await Conversation.open(ctx, request, steer, page.language)
    const sessionId = conversation.agent.id
    open.set(sessionId, conversation)
    // Withdrawn meanwhile: the engine will never learn of this conversation, so it cannot close it.
    if (signal.aborted)
      await close({ sessionId, turns: [], archive: sessionId !== request.sessionId })
    const { id } = workspace
    const isMissing = id && ctx.get('workspaceRegistry')?.get(id) === undefined
    return { sessionId, warnings: isMissing ? [notice('NoSuchWorkspace', { id })] : [] }
  })
  engine.onRequest<CloseConversation>('host/closeConversation', close)
  engine.onNotification('$/stopped', () =>
    Promise.allSettled(
      [...open.keys()].map((sessionId) => close({ sessionId, turns: [], archive: false })),
    ),
  )
}
