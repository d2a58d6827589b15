/**
 * `run_code` for a confined agent.
 *
 * The host runs programs in Node, where even the read-only preset lets them read any file, the
 * user's conversations included, and start processes. A confined agent's programs therefore run in
 * an interpreter that has nothing but the agent's tools.
 */

import { createUserMessage } from '@deepseek-ai/dsh-llm'
import type { Call, CallResult } from '../agent-types.ts'
import { executeNested } from '../tools.ts'
import type { Agent } from '../types.ts'
import { interpret } from './interpreter.ts'

export const RUN_CODE = 'run_code'

/** Runs the program. Its tool calls go through the host, and so past the agent's guard. */
export async function runCode(agent: Agent, call: Call, tools: string[]): Promise<CallResult> {
  const { code } = call.arguments as { code?: unknown }
  if (typeof code !== 'string') throw new Error('`code` must be the text of a program.')
  let count = 0
  const logs = await interpret(code, tools, call.signal, async (name, args, signal) => {
    const { rootCallId, token: parent, toolSet } = call
    const callId = `${call.callId}:code:${++count}`
    const inner = { callId, rootCallId, parent, toolSet, name, arguments: args, agent, signal }
    const result = await executeNested(agent, inner)
    if (result.isError) throw new Error(result.error.message)
    const { content } = result
    // A program cannot print a picture.
    if (content.some(({ type }) => type === 'image')) {
      call.deferContext(createUserMessage({ content, source: { kind: 'ptc-mode' } }))
    }
    return result.value
  })
  // The host renders the value as it does for its own programs. Newer ones put nothing between logs.
  return { isError: false, content: [], value: { logs: [logs.join('\n')] } }
}
