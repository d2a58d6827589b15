/** Tries whether the host really hands an agent's tool calls to a plugin, which no list of its methods can tell. */

import { randomUUID } from 'node:crypto'
import type { Call } from './agent-types.ts'
import { RUN_CODE } from './run-code/tool.ts'
import { executeNested } from './tools.ts'
import type { Agent } from './types.ts'

const TRIAL_ID = `fathom-trial-${randomUUID()}`
const PATIENCE_MS = 5_000
/** How a call without arguments ends once the host has tried to run it. */
const DISPATCHED = ['UNKNOWN_TOOL', 'INVALID_ARGS']

export interface Interception {
  /** Whether the call got past the guards without ours being asked. */
  unguarded: boolean
  /** Whether a listener of `tools/execute` could run it in the host's place. */
  takenOver: boolean
}

/** Our own guards must let it pass. */
export function isTrial({ callId }: Call): boolean {
  return callId === TRIAL_ID
}

/** Calls a tool without the arguments that it needs, so nothing runs. The user's hooks are skipped. */
export async function tryInterception(agent: Agent, name: string): Promise<Interception> {
  let [guarded, takenOver] = [false, false]
  const [{ ctx }, first] = [agent, { prepend: true } as const]
  const stops = [
    ctx.on(
      'tools/pre-execute',
      async (it, next) => (isTrial(it) ? { kind: 'allow' } : next()),
      first,
    ),
    ctx.tools.guard((call) => {
      guarded ||= isTrial(call)
      return undefined
    }),
    ctx.on(
      'tools/execute',
      (call, next) => {
        if (!isTrial(call)) return next()
        takenOver = true
        throw new Error('This call was only a trial.')
      },
      first,
    ),
    ctx.on(
      'tools/post-execute',
      async (call, _result, next) => (isTrial(call) ? { kind: 'accept' } : next()),
      first,
    ),
  ]
  const signal = AbortSignal.timeout(PATIENCE_MS)
  const call = { callId: TRIAL_ID, rootCallId: TRIAL_ID, name, arguments: {}, agent, signal }
  // Where a model has only `run_code`, other tools are refused unless a program calls them.
  const parent = name === RUN_CODE ? undefined : Symbol(TRIAL_ID)
  const result = await executeNested(agent, { ...call, parent }).catch(() => undefined)
  for (const stop of stops) stop()
  const code = result?.isError ? result.error.info?.code : undefined
  // Another plugin's guard may have refused it before ours was asked.
  return { unguarded: !guarded && (takenOver || DISPATCHED.includes(code ?? '')), takenOver }
}
