/** Runs a task in a fresh subagent of the lead. */

import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import type { TaskReply } from '../../../../wire/research.ts'
import { service } from '../../../dsh/helpers.ts'
import type { Scope } from '../../../dsh/types.ts'
import { Confinement, promptContent } from './confinement.ts'
import type { Lead } from './lead.ts'
import { routeOf } from './models.ts'
import type { RunningTask } from './task.ts'

const FREE_SLOT_POLL_MS = 100

export async function runResearcher(
  ctx: Scope,
  lead: Lead,
  running: RunningTask,
): Promise<TaskReply> {
  const { task, signal } = running
  const childId = `session-${randomUUID()}`
  // The host ignores a subagent's tool filter and persona, so both are set as it is created.
  const stops = [
    ctx.on('agent/created', ({ agent }) => {
      if (agent.id !== childId) return
      const { compaction } = lead.request
      const confinement = new Confinement(ctx, agent, { ...task, compaction })
      confinement.task = running
      stops.push(() => confinement.lift())
      if (!task.system) return
      const section = { name: 'fathom:researcher', order: 0, text: task.system }
      agent.ctx.systemPrompt.section({ ...section, interpolate: false, complete: true })
    }),
    ctx.on('session/event', (session, event) => {
      if (session.id === childId) running.observe(event)
    }),
  ]
  const request = {
    parent: lead.agent,
    prompt: promptContent(task.prompt),
    // Without the key, a child on its parent's model would take the parent's effort.
    agentOptions: { reasoningEffort: undefined, ...routeOf(task.model) },
    ...(lead.preset ? { agentPreset: lead.preset } : {}),
  }
  const spec = { childId, label: task.label, signal, request }
  try {
    const child = await whenSlotIsFree(signal, () =>
      service(ctx, 'subagents').startActivation({ provider: 'spawn', delivery: 'caller', ...spec }),
    )
    // Once a child has started, only disposing of it stops it.
    const withdrawn = new Promise((resolve) => {
      signal.addEventListener('abort', resolve)
      if (signal.aborted) resolve(undefined)
    })
    await Promise.race([child.result, withdrawn]).finally(() => child.dispose())
    return running.reply()
  } finally {
    for (const stop of stops) stop()
  }
}

/** The user may allow fewer subagents at once than a round has, and the host does not queue. */
async function whenSlotIsFree<T>(signal: AbortSignal, start: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await start()
    } catch (error) {
      if ((error as { code?: string }).code !== 'ACTIVATION_LIMIT_REACHED') throw error
      await sleep(FREE_SLOT_POLL_MS, undefined, { signal })
    }
  }
}
