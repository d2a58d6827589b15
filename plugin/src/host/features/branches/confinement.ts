/**
 * Keeps a branch from changing anything, without changing what its model is sent.
 *
 * A guard judges each call as it is about to run. Programs run in an interpreter that has nothing
 * but those guarded calls, because in the host's own runtime even a read-only one has the network.
 */

import * as modules from 'node:module'
import { historyTools } from '../../../wire/tools.ts'
import type { Call, CallResult } from '../../dsh/agent-types.ts'
import { service } from '../../dsh/helpers.ts'
import { isTrial, tryInterception } from '../../dsh/interception.ts'
import { HOST_VERSION } from '../../dsh/needs.ts'
import { RUN_CODE, runCode } from '../../dsh/run-code/tool.ts'
import { registry } from '../../dsh/tools.ts'
import type { Agent, Scope } from '../../dsh/types.ts'
import { messageOf, RpcError } from '../../engine/rpc.ts'
import { notice } from '../../wording.ts'

const PROGRAM_RULES =
  'This is a read-only branch. Here a program has only `tools`, `inspect` and `console`: no modules, files or network, and nothing is kept between programs.'
/** These are safe only in our hands. */
const TAKEN_OVER = [RUN_CODE, 'web_fetch']
const WRAPPER = 'async function program() {\n'

/** Rejects for a local or private address. */
export type CheckAddress = (url: unknown) => Promise<unknown>

/** Lets only the tools in `allowed()` run. It holds for as long as the agent is loaded. */
export function confine(agent: Agent, allowed: () => string[], check: CheckAddress): void {
  const { tools } = agent.ctx
  const find = (name: string) => registry(tools).get(name, agent)
  // Another plugin's tool of the same name would not keep to the branch's ancestors.
  const isForeign = (name: string): boolean =>
    historyTools.some((ours) => ours.name === name && ours.description !== find(name)?.description)
  const mayRun = (name: string): boolean => allowed().includes(name) && !isForeign(name)
  tools.guard((call) => {
    const { name, arguments: input } = call
    if ((input as { sandbox_permissions?: unknown } | null)?.sandbox_permissions !== undefined) {
      return 'This is a read-only branch, which cannot be given wider permissions.'
    }
    if (mayRun(name) || isTrial(call)) return undefined
    const others = allowed().filter((name) => mayRun(name) && find(name))
    return `${name} is refused: this is a read-only branch. It may use ${others.join(', ') || 'no tools'}.`
  })
  agent.ctx.on('tools/execute', (call, next) => {
    if (call.name === RUN_CODE) return runProgram(agent, call)
    return call.name === 'web_fetch' ? fetchPublic(call, next, check) : next()
  })
}

/** The tools that `confine` cannot make safe on this host. Throws if that is all of them. */
export async function unsafeTools(agent: Agent): Promise<string[]> {
  // The user's own guards may refuse one of them, which says nothing of the other.
  for (const name of TAKEN_OVER) {
    const { unguarded, takenOver } = await tryInterception(agent, name)
    if (unguarded) throw notConfined()
    if (takenOver) return []
  }
  return TAKEN_OVER
}

function notConfined(): RpcError {
  return new RpcError(notice('NotConfined', { version: HOST_VERSION }))
}

/** Later hosts fetch any address, so the first and the last are judged here. */
async function fetchPublic(
  call: Call,
  fetch: () => Promise<CallResult>,
  check: CheckAddress,
): Promise<CallResult> {
  await check((call.arguments as { url?: unknown } | null)?.url)
  const result = await fetch()
  if (!result.isError) await check((result.value as { url?: unknown }).url)
  return result
}

/** Tells the model and the host's sandbox. It is logged, so it holds without Fathom too. */
export function makeReadOnly(ctx: Scope, agent: Agent): void {
  const presets = service(ctx, 'permissionPresets')
  presets.set(agent.session, 'read-only')
  if (presets.current(agent.session) !== 'read-only') throw notConfined()
}

/** Takes out of the request each tool that `keep` does not want. */
export function hideTools(agent: Agent, keep: (name: string) => boolean): void {
  for (const { name } of registry(agent.ctx.tools).getAll(agent)) {
    try {
      if (!keep(name)) agent.ctx.tools.restrict({ deny: [name] })
    } catch {
      // An agent's own tools cannot be hidden, from its parent either. The guard still judges them.
    }
  }
}

async function runProgram(agent: Agent, call: Call): Promise<CallResult> {
  try {
    const names = registry(agent.ctx.tools)
      .getAll(agent)
      .map(({ name }) => name)
    const code = withoutTypes(String((call.arguments as { code?: unknown }).code ?? ''))
    const callable = names.filter((name) => name !== RUN_CODE)
    return await runCode(agent, { ...call, arguments: { code } }, callable)
  } catch (error) {
    throw new Error(`${messageOf(error)}\n${PROGRAM_RULES}`)
  }
}

/** The inherited prompt asks for TypeScript. Types become spaces, so the wrapper keeps its length. */
function withoutTypes(body: string): string {
  const node = modules as unknown as { stripTypeScriptTypes(code: string): string }
  return node.stripTypeScriptTypes(`${WRAPPER}${body}\n}`).slice(WRAPPER.length, -1)
}
