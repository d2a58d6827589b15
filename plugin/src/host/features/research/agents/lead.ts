/** A run's lead: an ordinary conversation, confined for as long as the run holds it. */

import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { createUserMessage } from '@deepseek-ai/dsh-llm'
import type { LeadRequest, TaskReply, Lead as WireLead } from '../../../../wire/research.ts'
import { service, textOf } from '../../../dsh/helpers.ts'
import type { Agent, Dispose, Scope } from '../../../dsh/types.ts'
import { type Notice, notice } from '../../../wording.ts'
import { Confinement, promptContent } from './confinement.ts'
import { routeOf } from './models.ts'
import type { RunningTask } from './task.ts'

type LeadReply = Omit<WireLead, 'warnings'> & { warnings: Notice[] }

export class Lead {
  private readonly confinement: Confinement
  private readonly undo: Dispose[] = []
  /** The ids of our own prompts, which the host cannot tell from the user's. */
  private readonly prompts = new Set<string>()
  private lastTurn: Promise<unknown> = Promise.resolve()

  private constructor(
    private readonly ctx: Scope,
    readonly agent: Agent,
    readonly request: LeadRequest,
    /** The preset of its researchers. There is none outside the web profile. */
    readonly preset: string | undefined,
  ) {
    this.confinement = new Confinement(ctx, agent, request)
    // A conversation that is already live has a model, and `selectModel` would change the default.
    const unpinModel = agent.ctx.on('agent/request', async (_event, next) => {
      const { reasoningEffort: _, ...rest } = await next()
      return { ...rest, ...routeOf(request.model) }
    })
    this.undo.push(unpinModel)
  }

  static async open(ctx: Scope, request: LeadRequest): Promise<[Lead, LeadReply]> {
    const presets = (await ctx.get('agentPresets')?.list()) ?? []
    const preset = (request.ptc ? ['ptc', 'standard'] : ['standard']).find((wanted) =>
      presets.some(({ id, broken }) => id === wanted && !broken),
    )
    const warnings: Notice[] = []
    if (request.ptc && preset !== 'ptc') {
      warnings.push(notice('NoPtcPreset'))
    }
    const { id } = request.workspace
    if (id && ctx.get('workspaceRegistry')?.get(id) === undefined) {
      warnings.push(notice('NoSuchWorkspace', { id }))
    }
    const resumed = await resume(ctx, request, preset)
    const agent = resumed ?? (await create(ctx, request, preset))
    const lead = new Lead(ctx, agent, request, preset)
    return [lead, { sessionId: agent.id, resumed: resumed !== undefined, warnings }]
  }

  /** Passes on what the user writes in the conversation while the run holds it. */
  onNote(listen: (text: string) => void): void {
    const stop = this.agent.ctx.on(
      'agent/inbox/claimed',
      ({ message: { id, source, content } }) => {
        if (source.kind === 'user' && !this.prompts.has(id)) listen(textOf(content))
      },
    )
    this.undo.push(stop)
  }

  /** Runs a task as one turn, which waits behind any that the user has started. */
  run(running: RunningTask): Promise<TaskReply> {
    const { agent, confinement } = this
    const content = promptContent(running.task.prompt)
    const message = createUserMessage({ content, source: { kind: 'user' } })
    this.prompts.add(message.id)
    const stops: Dispose[] = []
    const ended = new Promise<void>((end) => {
      const isOurs = (): boolean => confinement.task === running
      const withdraw = (): void => {
        if (isOurs()) agent.cancel({ kind: 'user' }, { keepInbox: true })
        else agent.inbox.remove(message.id)
      }
      // After a turn that failed or was stopped, the host leaves its queue until a new message comes.
      let isRequeuing = false
      const requeue = (): void => {
        isRequeuing = true
        const wasWaiting = agent.inbox.remove(message.id)
        isRequeuing = false
        if (wasWaiting) agent.followup(message)
      }
      running.signal.addEventListener('abort', withdraw)
      stops.push(
        () => running.signal.removeEventListener('abort', withdraw),
        agent.ctx.on('agent/inbox/claimed', (claimed) => {
          if (claimed.message.id === message.id) confinement.task = running
        }),
        agent.ctx.on('agent/inbox/discarded', (discarded) => {
          if (discarded.message.id === message.id && !isRequeuing) end()
        }),
        this.ctx.on('agent/disposed', (disposed) => {
          if (disposed.agent === agent) end()
        }),
        this.ctx.on('session/event', (session, event) => {
          if (session.id !== agent.id) return
          if (isOurs()) running.observe(event)
          if (event.type !== 'turn/end') return
          if (isOurs()) {
            confinement.task = undefined
            end()
          } else {
            // It throws only for an agent that is gone.
            agent.whenIdle().then(requeue).catch(end)
          }
        }),
      )
      agent.followup(message)
    }).finally(() => {
      for (const stop of stops) stop()
    })
    this.lastTurn = ended
    return ended.then(() => running.reply())
  }

  /** Gives the conversation back to the user, or archives it. */
  async close(archive: boolean): Promise<void> {
    const { agent, ctx } = this
    try {
      if (archive)
        await ctx.get('workspaceRegistry')?.archiveSession(agent.id, { stopActivity: true })
    } finally {
      // A withdrawn turn may still be winding down, and must not get its tools back.
      await Promise.race([this.lastTurn, agent.whenIdle()])
      for (const undo of this.undo) undo()
      this.confinement.lift()
    }
  }
}

async function resume(
  ctx: Scope,
  { sessionId, model }: LeadRequest,
  preset: string | undefined,
): Promise<Agent | undefined> {
  if (!sessionId || ctx.get('workspaceRegistry')?.archivedSessionIds.includes(sessionId)) return
  const agents = service(ctx, 'agents')
  const live = agents.get(sessionId)
  // The host fails every turn of a conversation whose folder is gone.
  const isHomeless = ({ header: { cwd } }: Agent['session']): boolean => !!cwd && !existsSync(cwd)
  if (live) return isHomeless(live.session) ? undefined : live
  try {
    const { agent } = await agents.resume({
      resumeSessionId: sessionId,
      agentOptions: routeOf(model),
      setup(scope, { session }) {
        if (isHomeless(session)) throw new Error('Its folder is gone.')
        return mount(ctx, scope, session.header.agentPreset ?? preset)
      },
    })
    // A prompt that was queued when the host died is about to be sent again.
    agent.inbox.clear()
    return agent
  } catch {
    // Its log or folder is gone, or another host has it open. The engine briefs a new lead instead.
    return undefined
  }
}

async function create(
  ctx: Scope,
  { workspace: wanted, model, title }: LeadRequest,
  agentPreset: string | undefined,
): Promise<Agent> {
  const registry = ctx.get('workspaceRegistry')
  const chosen = wanted.id ? registry?.get(wanted.id) : undefined
  const workspace = chosen ?? (await registry?.create(wanted.path, wanted.title))
  const { agent } = await service(ctx, 'agents').create({
    sessionId: `session-${randomUUID()}`,
    meta: { cwd: workspace?.path ?? wanted.path, ...(agentPreset ? { agentPreset } : {}) },
    agentOptions: routeOf(model),
    setup: (scope) => mount(ctx, scope, agentPreset),
  })
  await workspace?.attachSession(agent.id)
  // Naming it now saves the model call that would make up a title.
  ctx.get('sessionTitle')?.rename(agent.session, title)
  return agent
}

async function mount(ctx: Scope, scope: Agent['ctx'], preset: string | undefined): Promise<void> {
  await ctx.get('agentPresets')?.mount(scope, preset)
}
