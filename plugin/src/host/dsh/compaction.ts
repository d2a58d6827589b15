/**
 * Keeps the host from compacting chosen agents.
 *
 * The host has no switch for one agent, but each compaction service starts its automatic work in
 * `compactIfNeeded`. That method is wrapped for as long as any agent is exempt. The user's own
 * `/compact` takes another path, and still works.
 */

import type { Compaction } from './agent-types.ts'
import type { Agent, Dispose, Scope } from './types.ts'

type Method = Compaction['compactIfNeeded']

interface Wrapping {
  exempt: Set<Agent>
  original: Method
}

/** Kept on the service itself, of which each lookup gives a new proxy. */
const WRAPPING = Symbol('dsh-fathom compaction')

export function suspendCompaction(ctx: Scope, agent: Agent): Dispose {
  const found = ctx.get('agentPresets')?.serviceFor(agent, 'compaction') ?? ctx.get('compaction')
  if (!found) return () => {}
  const compaction: Compaction & { [WRAPPING]?: Wrapping } = found
  const wrapping = compaction[WRAPPING] ?? {
    exempt: new Set(),
    original: Object.getPrototypeOf(compaction).compactIfNeeded,
  }
  const { exempt, original } = wrapping
  exempt.add(agent)
  compaction[WRAPPING] = wrapping
  compaction.compactIfNeeded = async function (subject, ...rest) {
    return exempt.has(subject) ? null : original.call(this, subject, ...rest)
  }
  return () => {
    exempt.delete(agent)
    if (exempt.size === 0) compaction.compactIfNeeded = original
  }
}
