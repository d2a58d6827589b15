/**
 * Runs untrusted JavaScript. Each program has a thread of its own, with QuickJS in it, so that
 * however it computes it cannot hold up the host, and it can be ended at any moment.
 */

import { on } from 'node:events'
import { Worker } from 'node:worker_threads'
import { messageOf } from '../../engine/rpc.ts'
import type { Answer, Program, Report } from './interpreter-thread.ts'

/** Waiting for tools does not count. */
const MAX_COMPUTE_MS = 5_000
const COMPUTE_POLL_MS = 100

export type CallTool = (name: string, args: unknown, signal: AbortSignal) => Promise<unknown>

/** Runs `code` as the body of an async function, and returns what it printed and returned. */
export async function interpret(
  code: string,
  tools: string[],
  signal: AbortSignal,
  callTool: CallTool,
): Promise<string[]> {
  const workerData: Program = { code, tools }
  // This code runs as lib/index.js, beside the thread's own bundle.
  const thread = new Worker(new URL('interpreter-thread.js', import.meta.url), { workerData })
  const ended = new AbortController()
  const running = AbortSignal.any([signal, ended.signal])
  const meter = setInterval(() => {
    if (thread.performance.eventLoopUtilization().active > MAX_COMPUTE_MS) {
      ended.abort(new Error(`it computed for more than ${MAX_COMPUTE_MS / 1000} seconds`))
    }
  }, COMPUTE_POLL_MS)
  const answer = async (id: number, name: string, args: string): Promise<void> => {
    let reply: Answer
    try {
      reply = {
        id,
        json: JSON.stringify((await callTool(name, JSON.parse(args), running)) ?? null),
      }
    } catch (error) {
      reply = { id, error: messageOf(error) }
    }
    thread.postMessage(reply)
  }

  const logs: string[] = []
  const calls: Promise<void>[] = []
  try {
    for await (const [message] of on(thread, 'message', { signal: running })) {
      const report: Report = message
      if (report.type === 'print') logs.push(report.text)
      else if (report.type === 'call') calls.push(answer(report.id, report.name, report.args))
      else if (report.type === 'failed') throw new Error(report.reason)
      else break
    }
    return logs
  } catch (error) {
    const reason = messageOf(ended.signal.reason ?? error)
    throw new Error([`The program failed: ${reason}`, ...logs].join('\n'))
  } finally {
    clearInterval(meter)
    ended.abort()
    await Promise.allSettled([thread.terminate(), ...calls])
  }
}
