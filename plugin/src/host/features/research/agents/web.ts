/**
 * The host's fetch, for the engine alone. An agent's `web_fetch` is the engine's tool, and the
 * engine asks for a page here only once its guard has passed the address.
 */

import { service } from '../../../dsh/helpers.ts'
import type { Agent, Scope } from '../../../dsh/types.ts'
import type { RunningTask } from './task.ts'

export const WEB_FETCH = 'web_fetch'

/** The id of the provider that the host would fetch with, chosen as the host chooses it. */
export function fetchProvider(ctx: Scope): string | null {
  return ctx.get('web')?.config?.fetchProvider?.get() ?? process.env.DSH_WEB_FETCH_PROVIDER ?? null
}

export async function fetchThroughHost(
  ctx: Scope,
  url: string,
  tasks: Iterable<RunningTask>,
  signal: AbortSignal,
): Promise<object> {
  const fetch = () => service(ctx, 'web').fetch({ url }, signal)
  // A user who has signed in and has no key is served only on an agent's behalf.
  const agent = waitingFor(url, tasks)
  const page = await (agent ? service(ctx, 'agents').withInitiator(agent, fetch) : fetch())
  return { url: page.url, status: page.statusCode, ...page.body, truncated: page.truncated }
}

/** The agent that asked for `url`, or for a page that led the engine there. */
function waitingFor(url: string, tasks: Iterable<RunningTask>): Agent | undefined {
  const fetches = [...tasks]
    .flatMap(({ engineCalls }) => [...engineCalls])
    .filter(({ name }) => name === WEB_FETCH)
  const asked = fetches.find(({ args }) => (args as { url?: unknown } | null)?.url === url)
  return (asked ?? fetches.at(-1))?.agent
}
