/**
 * Confines an agent that reads web text to an allow list.
 *
 * Hiding a tool only keeps it out of the request, so a guard decides every call as well. The
 * read-only preset stands behind both.
 */

import { withoutSessionLinks } from '../../../../shared/dsh/session-links.ts'
import type { ToolSpec } from '../../../../wire/research.ts'
import type { ToolDefinition } from '../../../dsh/agent-types.ts'
import { suspendCompaction } from '../../../dsh/compaction.ts'
import { service } from '../../../dsh/helpers.ts'
import { describeRunCode, RUN_CODE, runCode } from '../../../dsh/run-code/tool.ts'
import type { Agent, Dispose, Scope } from '../../../dsh/types.ts'
import type { RunningTask } from './task.ts'
import { WEB_FETCH } from './web.ts'

export interface Limits {
  /** The host's tools. */
  tools: string[]
  engineTools: ToolSpec[]
  compaction: boolean
}

const READ_ONLY = 'read-only'
/** The rest of the host's system prompt is about tools that the agent does not have. */
const KEPT_SECTION = 'harness:identity'

export class Confinement {
  /** The task whose turn it is. Without one, no tool may be called. */
  task: RunningTask | undefined
  private readonly undo: Dispose[] = []

  constructor(
    private readonly ctx: Scope,
    private readonly agent: Agent,
    limits: Limits,
  ) {
    try {
      this.makeReadOnly()
      this.limitTools(limits)
      this.limitContext()
      if (!limits.compaction) this.undo.push(suspendCompaction(ctx, agent))
    } catch (error) {
      this.lift()
      throw error
    }
  }

  /** Leaves the agent as it was found. */
  lift(): void {
    for (const undo of this.undo.splice(0).reverse()) undo()
  }

  private makeReadOnly(): void {
    const { agent, ctx } = this
    const presets = service(ctx, 'permissionPresets')
    const before = presets.current(agent.session)
    presets.set(agent.session, READ_ONLY)
    this.undo.push(() => {
      const isLive = ctx.get('agents')?.get(agent.id) === agent
      // A mix of settings that is no preset cannot be set again, and stays read-only.
      if (isLive && before !== 'custom') presets.set(agent.session, before)
    })
  }

  private limitTools({ tools, engineTools }: Limits): void {
    const { agent } = this
    const { ctx } = agent
    const hostTools = tools.filter((name) => ctx.tools.get(name, agent))
    this.undo.push(ctx.tools.restrict({ allow: hostTools }))
    // A tool of the agent's own shadows the host's of that name, for this agent alone.
    for (const spec of engineTools) this.undo.push(ctx.tools.register(this.engineTool(spec)))
    const names = [...hostTools, ...engineTools.map(({ name }) => name)]
    const allowed = names.flatMap((name) => ctx.tools.get(name, agent) ?? [])

    this.undo.push(
      ctx.tools.guard(({ name }) => {
        if (!this.task) return 'No tools are available here until the research run has ended.'
        return name === RUN_CODE ? undefined : this.task.admit(name)
      }),
      ctx.on('tools/execute', (call, next) => {
        if (call.name === RUN_CODE) return runCode(agent, call, names)
        return this.task && tools.includes(call.name) ? this.task.timed(call, next) : next()
      }),
      ctx.on('tools/result', (call, result) => this.task?.received(call, result)),
      // `subagent` belongs to the agent itself, so it survives a restriction.
      ctx.on('system-prompt/assemble', async (_draft, _context, next) => {
        const assembly = await next()
        const offered = assembly.tools.flatMap((tool) => {
          if (tool.name === RUN_CODE && allowed.length > 0) return [describeRunCode(allowed)]
          return names.includes(tool.name) ? [tool] : []
        })
        const sections = assembly.sections.filter(({ name }) => name === KEPT_SECTION)
        return { ...assembly, sections, tools: offered }
      }),
    )
  }

  /** What the host would add to a prompt holds its own address, local files and other conversations. */
  private limitContext(): void {
    const stop = this.agent.ctx.on(
      'agent/pre-step',
      async ({ messages: sent }, next) => {
        const step = await next()
        if (step.kind === 'reject') return step
        const messages = step.messages.filter(({ id }) => sent.some((message) => message.id === id))
        return { ...step, messages }
      },
      { prepend: true },
    )
    this.undo.push(stop, this.agent.ctx.systemPrompt.suppressRuntimeContext())
  }

  private engineTool(spec: ToolSpec): ToolDefinition {
    return {
      ...spec,
      output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
      // The other tools wait for the fetches before them, whose pages they may name.
      isConcurrencySafe: () => spec.name === WEB_FETCH,
      execute: async (args, { signal }) =>
        this.task?.callEngine(this.agent, spec.name, args, signal),
    }
  }
}

/** A prompt as the content of a message. It may quote web pages. */
export function promptContent(prompt: string): { type: 'text'; text: string }[] {
  return [{ type: 'text', text: withoutSessionLinks(prompt) }]
}
