/**
 * Runs untrusted JavaScript in QuickJS, compiled to WebAssembly. Only strings cross between the
 * program and the host, and each program has an instance of its own, which is dropped whole.
 */

import variant from '@jitl/quickjs-singlefile-mjs-release-sync'
import { newQuickJSWASMModuleFromVariant, type QuickJSHandle } from 'quickjs-emscripten-core'
import { messageOf } from '../engine/rpc.ts'

/** A program computes on the host's own thread, so it may not do so for long. */
const MAX_COMPUTE_MS = 2_000
const MAX_MEMORY_BYTES = 64 << 20
const MAX_STACK_BYTES = 128 << 10
const MAX_OUTPUT_CHARS = 1 << 20
const MAX_CALLS = 500

/** Turns the bare `print` and `call` into what programs expect, and runs one. */
const PRELUDE = `async (code, names, print, call) => {
  const show = (value) =>
    typeof value === 'string' || value instanceof Error ? String(value) : JSON.stringify(value) ?? String(value)
  const log = (...values) => print(values.map(show).join(' '))
  globalThis.console = { log, info: log, warn: log, error: log }
  globalThis.tools = {}
  for (const name of JSON.parse(names)) {
    tools[name] = async (args = {}) => JSON.parse(await call(name, JSON.stringify(args)))
  }
  try {
    const result = await (async () => {}).constructor(code)()
    if (result !== undefined) log(result)
  } catch (error) {
    throw show(error)
  }
}`

export type CallTool = (name: string, args: unknown, signal: AbortSignal) => Promise<unknown>

/** Runs `code` as the body of an async function, and returns what it printed and returned. */
export async function interpret(
  code: string,
  tools: string[],
  signal: AbortSignal,
  callTool: CallTool,
): Promise<string[]> {
  const runtime = (await newQuickJSWASMModuleFromVariant(variant)).newRuntime()
  runtime.setMemoryLimit(MAX_MEMORY_BYTES)
  runtime.setMaxStackSize(MAX_STACK_BYTES)
  const vm = runtime.newContext()
  const ended = new AbortController()
  const callSignal = AbortSignal.any([signal, ended.signal])
  const logs: string[] = []
  const open = new Set<Promise<void>>()
  const used = { ms: 0, chars: 0, calls: 0 }

  const compute = <T>(work: () => T): T => {
    const start = performance.now()
    const isSpent = (): boolean => used.ms + performance.now() - start > MAX_COMPUTE_MS
    runtime.setInterruptHandler(isSpent)
    const result = work()
    // One job at a time, since a chain of promises can be endless without any job being long.
    while (!isSpent() && runtime.hasPendingJob()) runtime.executePendingJobs(1)
    if (isSpent()) throw new Error(`it computed for more than ${MAX_COMPUTE_MS} ms`)
    used.ms += performance.now() - start
    return result
  }
  const print = vm.newFunction('print', (line) => {
    const text = vm.getString(line)
    used.chars += text.length + 1
    if (used.chars > MAX_OUTPUT_CHARS) throw new Error('The output is too long.')
    logs.push(text)
  })
  const call = vm.newFunction('call', (name, args): QuickJSHandle => {
    if (++used.calls > MAX_CALLS) throw new Error(`A program may make ${MAX_CALLS} calls at most.`)
    const reply = vm.newPromise()
    const answered = callTool(vm.getString(name), JSON.parse(vm.getString(args)), callSignal)
      .then((value) => vm.newString(JSON.stringify(value)).consume(reply.resolve))
      .catch((error: unknown) => vm.newError(messageOf(error)).consume(reply.reject))
      .finally(() => open.delete(answered))
    open.add(answered)
    return reply.handle
  })

  try {
    const inputs = [vm.newString(code), vm.newString(JSON.stringify(tools)), print, call]
    const program = compute(() =>
      vm.callFunction(vm.evalCode(PRELUDE).unwrap(), vm.undefined, inputs),
    ).unwrap()
    for (;;) {
      const state = vm.getPromiseState(program)
      if (state.type === 'fulfilled') return logs
      if (state.type === 'rejected') throw new Error(vm.getString(state.error))
      if (open.size === 0) throw new Error('it waits for something that cannot happen')
      await Promise.race(open)
      signal.throwIfAborted()
      compute(() => {})
    }
  } catch (error) {
    throw new Error([`The program failed: ${messageOf(error)}`, ...logs].join('\n'))
  } finally {
    ended.abort()
    await Promise.allSettled(open)
  }
}
