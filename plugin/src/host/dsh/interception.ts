/** Tries whether the host really hands an agent's tool calls to a plugin, which no list of its methods can tell. */

import { randomUUID } from 'node:crypto'
import { executeNested } from './tools.ts'
import type { Agent } from './types.ts'

/** No tool has this name. Our own guards must let it pass. */
export const TRIAL_TOOL = `fathom_trial_${randomUUID().slice(0, 8)}`

export interface Interception {
  /** Whether guards were asked. */
  guarded: boolean
  /** Whether a listener of `tools/execute` could run the call in the host's place. */
  takenOver: boolean
}

/** Makes one call, which runs nothing and is kept from the user's policies and hooks. */
export async function tryInterception(agent: Agent): Promise<Interception> {
  const seen = { guarded: false, takenOver: false }
  const first = { prepend: true } as const
  const stops = [
    agent.ctx.on(
      'tools/pre-execute',
      async ({ name }, next) => (name === TRIAL_TOOL ? { kind: 'allow' } : next()),
      first,
    ),
    agent.ctx.tools.guard(({ name }) => {
      seen.guarded ||= name === TRIAL_TOOL
      return undefined
    }),
    agent.ctx.on(
      'tools/execute',
      ({ name }, next) => {
        if (name !== TRIAL_TOOL) return next()
        seen.takenOver = true
        // The host tells no policy of a call that ends so.
        throw new Error('This call was only a trial.')
      },
      first,
    ),
  ]
  const [callId, signal] = [TRIAL_TOOL, new AbortController().signal]
  const call = { callId, rootCallId: callId, name: TRIAL_TOOL, arguments: {}, agent, signal }
  await executeNested(agent, call).catch(() => {})
  for (const stop of stops) stop()
  return seen
}
