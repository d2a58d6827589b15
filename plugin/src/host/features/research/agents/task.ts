/** A task while it runs: what it may call, and the account of it that the engine is given. */

import type { HostFailure, Task, TaskEvent, TaskReply } from '../../../../wire/research.ts'
import type {
  Call,
  CallResult,
  Ending,
  SessionEvent,
  TokenUsage,
  WebSearchResult,
} from '../../../dsh/agent-types.ts'
import { textOf } from '../../../dsh/helpers.ts'
import type { Agent } from '../../../dsh/types.ts'
import type { Engine } from '../../../engine/supervisor.ts'
import { type Notice, notice, worded } from '../../../wording.ts'

/** A failure that the plugin has found, with its notice beside the English. */
export function taskFailure(code: string, notice: Notice): HostFailure & { notice: Notice } {
  return { code, message: worded(notice), notice }
}

export class RunningTask {
  /** The model's last message. */
  text = ''
  ending: Ending | undefined
  /** The calls that the engine is answering now. */
  readonly engineCalls = new Set<{ agent: Agent; name: string; args: unknown }>()
  private callsSpent = 0
  private readonly openCalls = new Set<string>()

  constructor(
    private readonly engine: Engine,
    readonly task: Task,
    /** Aborts when the engine withdraws the task, or dies. */
    readonly signal: AbortSignal,
  ) {}

  /** Why `tool` may not be called now. If it may, the call is counted. */
  admit(tool: string): string | undefined {
    const { tools, engineTools, budget } = this.task
    if (!tools.includes(tool) && !engineTools.some(({ name }) => name === tool)) {
      return `${tool} is not available in this step.`
    }
    return budget.tools.includes(tool) && ++this.callsSpent > budget.calls
      ? budget.refusal
      : undefined
  }

  /** Runs a search within the task's time limit. */
  async timed(call: Call, next: () => Promise<CallResult>): Promise<CallResult> {
    this.openCalls.add(call.callId)
    this.report({ type: 'call', call: call.callId, tool: call.name, arguments: call.arguments })
    const outer = call.signal
    const deadline = AbortSignal.timeout(this.task.callTimeoutMs)
    call.signal = AbortSignal.any([outer, deadline])
    try {
      const result = await next()
      if (!result.isError || !deadline.aborted) return result
      throw new Error(`No answer in ${this.task.callTimeoutMs / 1000} seconds.`)
    } finally {
      call.signal = outer
    }
  }

  /** Reports a search's result in its final form, which is what the agent is given. */
  received({ callId: call }: Call, result: CallResult): void {
    if (!this.openCalls.delete(call)) return
    if (result.isError) this.report({ type: 'failed', call, message: result.error.message })
    else this.report({ type: 'search', call, hits: (result.value as WebSearchResult).sources })
  }

  async callEngine(
    agent: Agent,
    name: string,
    args: unknown,
    signal: AbortSignal,
  ): Promise<string> {
    const call = { agent, name, args }
    this.engineCalls.add(call)
    const params = { task: this.task.id, name, arguments: args }
    const reply = await this.engine
      .request<{ text: string; isError: boolean }>('task/tool', params, signal)
      .finally(() => this.engineCalls.delete(call))
    if (reply.isError) throw new Error(reply.text)
    return reply.text
  }

  /** Takes in an event of the turn that carries out the task. */
  observe(event: SessionEvent): void {
    if (event.type === 'assistant/message') {
      this.text = textOf(event.data.message.content)
      if (event.data.usage) this.spent(event.data.usage)
    } else if (event.type === 'assistant/attempt') {
      const last = event.data.stream.findLast(({ chunk }) => chunk?.type === 'usage')?.chunk
      if (last?.type === 'usage') this.spent(last.usage)
    } else if (event.type === 'turn/end') {
      this.ending = event.data.reason
    }
  }

  spent(usage: TokenUsage): void {
    const { inputTokens: input, outputTokens: output } = usage
    const { cacheReadTokens: cacheRead = 0, cacheWriteTokens: cacheWrite = 0 } = usage
    this.report({ type: 'usage', input, output, cacheRead, cacheWrite })
  }

  reply(): TaskReply {
    const { text, ending: { kind, error, failure } = { kind: 'aborted' } } = this
    if (kind === 'completed' || kind === 'stop') return { text }
    const code = kind.toUpperCase().replace('-', '_')
    return {
      text,
      error: error ?? failure ?? taskFailure(code, notice('TurnCutShort', { kind })),
    }
  }

  private report(event: TaskEvent): void {
    this.engine.notify('task/event', { task: this.task.id, ...event })
  }
}
