/**
 * A run's conversation. No model answers there while the run holds it: what the user types steers the
 * run, and the engine's own turns, such as the report, are given in the model's place.
 */

import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { createUserMessage } from '@deepseek-ai/dsh-llm'
import { withoutSessionLinks } from '../../../shared/dsh/session-links.ts'
import type { CloseConversation, GivenTurn, OpenConversation } from '../../../wire/research.ts'
import type { Chunk, ModelMessage } from '../../dsh/agent-types.ts'
import { service, textOf } from '../../dsh/helpers.ts'
import { routeOf } from '../../dsh/models.ts'
import { selectRoute } from '../../dsh/route.ts'
import type { Agent, Dispose, Scope } from '../../dsh/types.ts'
import { type Language, notice, worded } from '../../wording.ts'

/** Begins the request id of each prompt of ours, by which it is known after a restart too. */
const OURS = 'fathom-given-'

/** Takes a note, and gives the answer to it. */
type Steer = (note: string) => Promise<string>

export class Conversation {
  /** The answers to our own prompts, by their ids. */
  private readonly answers = new Map<string, string>()
  private lastTurn: Promise<void> = Promise.resolve()
  readonly release: Dispose

  private constructor(
    private readonly ctx: Scope,
    readonly agent: Agent,
    steer: Steer,
  ) {
    this.release = ctx.on('llm/stream', ({ sessionId, messages }, next) => {
      const since = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
      const asked = since.filter((message) => this.awaitsAnswer(message))
      return sessionId === agent.id && asked.length > 0 ? this.answer(asked, steer) : next()
    })
  }

  /** `language` is the user's, where that is known. */
  static async open(
    ctx: Scope,
    request: OpenConversation,
    steer: Steer,
    language?: Language,
  ): Promise<Conversation> {
    const resumed = await resume(ctx, request)
    const conversation = new Conversation(
      ctx,
      resumed ?? (await create(ctx, request, language)),
      steer,
    )
    if (!resumed) conversation.add(request.opening)
    return conversation
  }

  /** Adds the last turns, and gives the conversation back to the user or archives it. */
  async close({ turns, archive }: Omit<CloseConversation, 'sessionId'>): Promise<void> {
    try {
      for (const turn of turns) this.add(turn)
      await this.lastTurn
      if (archive)
        await this.ctx
          .get('workspaceRegistry')
          ?.archiveSession(this.agent.id, { stopActivity: true })
    } finally {
      this.release()
    }
  }

  private add({ prompt, answer }: GivenTurn): void {
    const { agent } = this
    const content = [{ type: 'text', text: withoutSessionLinks(prompt) }]
    const source = { kind: 'user', rpcId: OURS + randomUUID() } as const
    const message = createUserMessage({ content, source })
    this.answers.set(message.id, answer)
    // Behind a turn that fails or is stopped, a queued message would wait for the next one.
    this.lastTurn = this.lastTurn
      .then(() => agent.whenIdle())
      .then(() => agent.followup(message))
      .then(() => agent.whenIdle())
    // It is reported when the conversation is closed.
    this.lastTurn.catch(() => {})
  }

  /** A prompt of ours that was cut off when the host died is no note of the user's. */
  private awaitsAnswer({ id = '', role, source }: ModelMessage): boolean {
    if (role !== 'user' || source?.kind !== 'user') return false
    return this.answers.has(id) || !source.rpcId?.startsWith(OURS)
  }

  private async *answer(asked: ModelMessage[], steer: Steer): AsyncIterable<Chunk> {
    const answers = asked.map(
      ({ id = '', content }) => this.answers.get(id) ?? steer(textOf(content)),
    )
    const text = (await Promise.all(answers)).join('\n\n')
    yield { type: 'block-start', index: 0, blockType: 'text' }
    yield { type: 'text-delta', index: 0, text }
    yield { type: 'block-end', index: 0, block: { type: 'text', text } }
    yield { type: 'finish', reason: { kind: 'stop' } }
  }
}

async function resume(
  ctx: Scope,
  { sessionId, model }: OpenConversation,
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
      async setup(scope, agent) {
        const { session } = agent
        if (isHomeless(session)) throw new Error('Its folder is gone.')
        await ctx.get('agentPresets')?.mount(scope, session.header.agentPreset)
        selectRoute(agent, routeOf(model))
      },
    })
    // A prompt of ours that was queued when the host died must not reach a model.
    agent.inbox.clear()
    return agent
  } catch {
    // Its log or folder is gone, or another host has it open. The run gets a new one.
    return undefined
  }
}

async function create(
  ctx: Scope,
  { workspace: wanted, model, title }: OpenConversation,
  language?: Language,
): Promise<Agent> {
  const registry = ctx.get('workspaceRegistry')
  const chosen = wanted.id ? registry?.get(wanted.id) : undefined
  const named = (language: Language): string => worded(notice('WordResearch'), language)
  const workspace =
    chosen ?? (await registry?.create(wanted.path, language ? named(language) : wanted.title))
  // Our own workspace follows the page's language, unless the user has named it.
  if (language && !chosen && workspace?.title === named(language === 'zh' ? 'en' : 'zh'))
    await workspace.setTitle(named(language))
  const presets = (await ctx.get('agentPresets')?.list()) ?? []
  const agentPreset = presets.find(({ id, broken }) => id === 'standard' && !broken)?.id
  const { agent } = await service(ctx, 'agents').create({
    sessionId: `session-${randomUUID()}`,
    meta: { cwd: workspace?.path ?? wanted.path, ...(agentPreset ? { agentPreset } : {}) },
    agentOptions: routeOf(model),
    async setup(scope) {
      if (agentPreset) await ctx.get('agentPresets')?.mount(scope, agentPreset)
    },
  })
  await workspace?.attachSession(agent.id)
  // Naming it now saves the model call that would make up a title.
  ctx.get('sessionTitle')?.rename(agent.session, title)
  return agent
}
