/** The host's side of branches: forks their sessions, and runs their turns. The engine decides. */

import { isDeepStrictEqual } from 'node:util'
import { createUserMessage } from '@deepseek-ai/dsh-llm'
import type { Fork, Question } from '../../../wire/branches.ts'
import type { AgentSetup, OwnedAgent, Route } from '../../dsh/agent-types.ts'
import { service } from '../../dsh/helpers.ts'
import { type Inheritance, inheritanceOf, readLog, through } from '../../dsh/inheritance.ts'
import { routeOf } from '../../dsh/models.ts'
import { requireHost } from '../../dsh/needs.ts'
import { selectRoute } from '../../dsh/route.ts'
import { registry } from '../../dsh/tools.ts'
import { RpcError } from '../../engine/rpc.ts'
import type { PluginContext } from '../../feature.ts'
import { notice } from '../../wording.ts'
import { type CheckAddress, confine, hideTools, makeReadOnly, unsafeTools } from './confinement.ts'
import { createCopy } from './copy.ts'

/** A loaded agent holds all of its history in memory, so an idle one is unloaded after this long. */
const IDLE_UNLOAD_MS = 60_000

interface Loaded extends OwnedAgent {
  root: string
  route: Route
  /** What may run in the current turn. */
  tools: string[]
  unloadTimer?: NodeJS.Timeout
}

export class BranchSessions {
  private readonly loaded = new Map<string, Loaded>()
  /** A session cannot be loaded again until it has finished unloading. */
  private readonly unloading = new Map<string, Promise<unknown>>()

  constructor(
    private readonly ctx: PluginContext,
    private readonly checkAddress: CheckAddress,
  ) {
    ctx.on('agent/status', ({ agent }) => this.scheduleUnload(agent.id))
    ctx.on('agent/disposed', ({ agent }) => this.forget(agent.id))
  }

  /** The conversation of a loaded branch; for any other session, itself. */
  rootOf(session: string): string {
    return this.loaded.get(session)?.root ?? session
  }

  async running(sessions: string[]): Promise<string[]> {
    const agents = sessions.flatMap((id) => service(this.ctx, 'agents').get(id) ?? [])
    const running = agents.filter(({ status }) => status === 'running').map(({ id }) => id)
    // A session that is being unloaded refuses this, and is written out anyway.
    await Promise.allSettled(agents.map(async ({ session }) => this.ctx.sessions.flush(session)))
    return running
  }

  async fork({ root, parent, source, model }: Fork): Promise<string> {
    requireHost(this.ctx, 'PartBranches')
    this.requireActive(root)
    const whole = await readLog(this.ctx, source.session)
    const log = through(whole, source.turn)
    // Before the first turn no model was chosen yet, so the conversation's is taken.
    const inheritance = inheritanceOf(this.ctx, source.turn > 0 ? log : whole)
    if (model) inheritance.route = routeOf(model)
    const { preset: agentPreset } = inheritance
    // This origin is what keeps it out of the session list.
    const meta = { origin: 'subagent', parentSession: parent, ...(agentPreset && { agentPreset }) }
    const { agent } = await this.load(root, inheritance, (setup) =>
      createCopy(this.ctx, log, meta, setup),
    )
    await this.ctx.sessions.flush(agent.session)
    return agent.id
  }

  async send({ root, session, text, attachments, model, id, tools }: Question): Promise<void> {
    requireHost(this.ctx, 'PartBranches')
    this.requireActive(root)
    const [loaded, route] = [this.loaded.get(session), model ? routeOf(model) : undefined]
    // An agent keeps the model that it was loaded with.
    const fits = loaded && (!route || isDeepStrictEqual(route, loaded.route))
    const branch = fits ? loaded : await this.resume(root, session, route)
    const content = [...attachments, ...(text ? [{ type: 'text', text }] : [])]
    const source = { kind: 'user' as const, ...(id && { rpcId: id }) }
    branch.tools = tools
    branch.agent.followup(createUserMessage({ content, source }))
    await this.ctx.sessions.flush(branch.agent.session)
  }

  /** Ends the turn that a branch is running, if any. */
  private async cancel(session: string): Promise<void> {
    const agent = this.loaded.get(session)?.agent
    agent?.cancel({ kind: 'user' })
    await agent?.whenIdle()
  }

  async stop(sessions: string[]): Promise<void> {
    await Promise.all(sessions.map((id) => this.cancel(id)))
    await Promise.all(sessions.map((id) => this.unload(id)))
  }

  async archive(sessions: string[]): Promise<void> {
    const workspaces = service(this.ctx, 'workspaceRegistry')
    await Promise.all(sessions.map((id) => workspaces.archiveSession(id, { stopActivity: true })))
  }

  /** The host would block the turn without saying why. */
  private requireActive(root: string): void {
    if (service(this.ctx, 'workspaceRegistry').archivedSessionIds.includes(root)) {
      throw new RpcError(notice('Archived'))
    }
  }

  private async resume(root: string, resumeSessionId: string, route?: Route): Promise<Loaded> {
    await this.unload(resumeSessionId)
    const inheritance = inheritanceOf(this.ctx, await readLog(this.ctx, resumeSessionId))
    if (route) inheritance.route = route
    return this.load(root, inheritance, (setup) =>
      service(this.ctx, 'agents').resume({ ...setup, resumeSessionId }),
    )
  }

  private async load(
    root: string,
    { route, preset, hadTool }: Inheritance,
    start: (setup: AgentSetup) => Promise<OwnedAgent>,
  ): Promise<Loaded> {
    const main = service(this.ctx, 'agents').get(root)
    // If the log does not tell, only the conversation can.
    const had = (name: string): boolean => hadTool(name) ?? main !== undefined
    const mainHas = (name: string): boolean => !main || !!registry(this.ctx.tools).get(name, main)
    let unsafe: string[] = []
    const mayHave = (name: string): boolean => had(name) && !unsafe.includes(name)
    const { agent, dispose } = await start({
      agentOptions: route,
      setup: async (ctx, agent) => {
        await this.ctx.get('agentPresets')?.mount(ctx, preset)
        selectRoute(agent, route)
        const tools = () => this.loaded.get(agent.id)?.tools.filter(mayHave) ?? []
        confine(agent, tools, this.checkAddress)
      },
    })
    try {
      // A fork has a copy of whatever was queued in its parent, and would run it.
      agent.inbox.clear()
      makeReadOnly(this.ctx, agent)
      unsafe = await unsafeTools(agent)
      hideTools(agent, (name) => had(name) && mainHas(name))
    } catch (error) {
      await dispose()
      throw error
    }
    const branch = { agent, dispose, root, route, tools: [] }
    this.loaded.set(agent.id, branch)
    this.scheduleUnload(agent.id)
    return branch
  }

  private scheduleUnload(id: string): void {
    const branch = this.loaded.get(id)
    clearTimeout(branch?.unloadTimer)
    if (branch?.agent.status !== 'idle') return
    branch.unloadTimer = setTimeout(() => this.unload(id), IDLE_UNLOAD_MS).unref()
  }

  private async unload(id: string): Promise<void> {
    const branch = this.loaded.get(id)
    this.forget(id)
    // If this fails the session stays loaded, with no tool allowed, until the host stops.
    if (branch) this.unloading.set(id, Promise.allSettled([branch.dispose()]))
    await this.unloading.get(id)
    this.unloading.delete(id)
  }

  private forget(id: string): void {
    clearTimeout(this.loaded.get(id)?.unloadTimer)
    this.loaded.delete(id)
  }
}
