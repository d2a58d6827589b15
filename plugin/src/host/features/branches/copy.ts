/** Sessions that begin as a copy of another's turns: a branch, or a conversation made of one. */

import { randomUUID } from 'node:crypto'
import { buildForkSeed } from '@deepseek-ai/dsh-session'
import type { Promotion } from '../../../wire/branches.ts'
import type { AgentSetup, OwnedAgent } from '../../dsh/agent-types.ts'
import { service } from '../../dsh/helpers.ts'
import { inheritanceOf, readLog, through } from '../../dsh/inheritance.ts'
import type { Log } from '../../dsh/log-types.ts'
import { requireHost } from '../../dsh/needs.ts'
import type { Context, Scope, Session } from '../../dsh/types.ts'

export function createCopy(
  ctx: Scope,
  { header: { cwd }, events }: Log,
  meta: Session['header'],
  setup: AgentSetup,
): Promise<OwnedAgent> {
  const count = events.length
  return service(ctx, 'agents').create({
    ...setup,
    sessionId: `session-${randomUUID()}`,
    ...(count > 0 && { seed: buildForkSeed(events, count - 1), inheritedEventCount: count }),
    meta: { ...meta, isSeeded: count > 0, ...(cwd && { cwd }) },
  })
}

/** Makes a conversation in the workspace of the tree, with the permissions of any new one. */
export async function promote(
  ctx: Context<'sessions'>,
  { root, source, title }: Promotion,
): Promise<string> {
  requireHost(ctx, 'PartBranches')
  requireHost(ctx, 'PartPromotion')
  const log = through(await readLog(ctx, source.session), source.turn)
  const { route, preset } = inheritanceOf(ctx, log)
  const workspaces = service(ctx, 'workspaceRegistry').list()
  const workspace =
    workspaces.find(({ sessionIds }) => sessionIds.includes(root)) ??
    workspaces.find(({ path }) => path === log.header.cwd)
  const meta = { parentSession: source.session, ...(preset && { agentPreset: preset }) }
  const { agent, dispose } = await createCopy(ctx, log, meta, {
    agentOptions: route,
    setup: async (own) => void (await ctx.get('agentPresets')?.mount(own, preset)),
  })
  try {
    agent.inbox.clear()
    const presets = service(ctx, 'permissionPresets')
    presets.set(agent.session, presets.catalog().defaultPreset)
    if (title) service(ctx, 'sessionTitle').rename(agent.session, title)
    await ctx.sessions.flush(agent.session)
  } finally {
    // The host loads it again as its own, so that it does not end with this plugin.
    await dispose()
  }
  await workspace?.attachSession(agent.id)
  return agent.id
}
