/** Answers what a research run asks of the host: models, agents, pages and the user. */

import type { Ask, LeadRequest, Task, TaskReply } from '../../../wire/research.ts'
import { noticeOf, RpcError } from '../../engine/rpc.ts'
import type { Fathom } from '../../feature.ts'
import { notice, worded } from '../../wording.ts'
import { Lead } from './agents/lead.ts'
import { catalogue, runOnce } from './agents/models.ts'
import { ask } from './agents/questions.ts'
import { runResearcher } from './agents/researcher.ts'
import { RunningTask, taskFailure } from './agents/task.ts'
import { fetchProvider, fetchThroughHost } from './agents/web.ts'

export function serveRuns({ ctx, engine, page }: Fathom): void {
  const leads = new Map<string, Lead>()
  const tasks = new Set<RunningTask>()
  const closing = new Map<string, Promise<void>>()
  const close = async (sessionId: string, archive: boolean): Promise<void> => {
    const lead = leads.get(sessionId)
    if (!lead) return
    leads.delete(sessionId)
    const closed = lead.close(archive).finally(() => closing.delete(sessionId))
    closing.set(sessionId, closed)
    await closed
  }
  const closeAll = (): Promise<unknown> =>
    Promise.all([...leads.keys()].map((sessionId) => close(sessionId, false)))
  const run = (running: RunningTask): Promise<TaskReply> => {
    const { agent, lead: sessionId } = running.task
    if (agent === 'once') return runOnce(ctx, running)
    const lead = leads.get(sessionId)
    if (!lead) throw new RpcError(notice('LeadNotOpen', { id: sessionId }))
    return agent === 'lead' ? lead.run(running) : runResearcher(ctx, lead, running)
  }

  engine.onRequest('host/models', () => catalogue(ctx))
  engine.onRequest<LeadRequest>('host/openLead', async (request, signal) => {
    // A run may be resumed while its lead is still being closed.
    await Promise.allSettled([closing.get(request.sessionId ?? '')])
    // A copy of a run's folder names the same lead as the original.
    if (leads.has(request.sessionId ?? '')) delete request.sessionId
    // The engine names a new workspace in the topic's language, for want of the user's.
    if (page.language) request.workspace.title = worded(notice('WordResearch'), page.language)
    const [lead, reply] = await Lead.open(ctx, request)
    lead.onNote((text) => engine.notify('research/leadNote', { sessionId: lead.agent.id, text }))
    // Withdrawn meanwhile: the engine will never learn of this conversation, so it cannot close it.
    if (signal.aborted) await lead.close(!reply.resumed)
    else leads.set(reply.sessionId, lead)
    return reply
  })
  engine.onRequest<{ sessionId: string; archive: boolean }>(
    'host/closeLead',
    async ({ sessionId, archive }) => {
      await close(sessionId, archive)
      return {}
    },
  )
  engine.onRequest<Task>('host/run', async (task, signal): Promise<TaskReply> => {
    const running = new RunningTask(engine, task, signal)
    tasks.add(running)
    try {
      return await run(running)
    } catch (error) {
      return { text: '', error: taskFailure('HOST_ERROR', noticeOf(error)) }
    } finally {
      tasks.delete(running)
    }
  })
  engine.onRequest('host/fetchProvider', () => ({ id: fetchProvider(ctx) }))
  engine.onRequest<{ url: string }>('host/fetch', ({ url }, signal) =>
    fetchThroughHost(ctx, url, tasks, signal),
  )
  engine.onRequest<Ask>('host/ask', (request, signal) => ask(ctx, request, signal))
  engine.onNotification('$/stopped', closeAll)
  engine.onNotification<{ text: string }>('research/log', ({ text }) =>
    console.error(`dsh-fathom: ${text}`),
  )
}
