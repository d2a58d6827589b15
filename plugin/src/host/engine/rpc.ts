/** JSON-RPC 2.0 over a pair of streams, one message per line, with requests in both directions. */

import type { Readable, Writable } from 'node:stream'
import { codeOf, type Notice, notice, worded } from '../wording.ts'

/** The engine's limit. It cannot tell which request a longer line was, so we refuse it here. */
const MAX_MESSAGE_BYTES = 64 << 20

/** A failure as it crosses the wire. Its message is the notice in English. */
export class RpcError extends Error {
  readonly code: string

  constructor(readonly notice: Notice) {
    super(worded(notice))
    this.code = codeOf(notice)
  }
}

/** The notice of one of our own errors, or else the words of whoever threw it. */
export function noticeOf(error: unknown): Notice {
  return error instanceof RpcError ? error.notice : messageOf(error)
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function isEngineStopped(error: unknown): boolean {
  return error instanceof RpcError && error.code === 'ENGINE_STOPPED'
}

export function cancelled(): RpcError {
  return new RpcError(notice('Cancelled'))
}

/** What to do with the other side's calls. */
export interface Handlers {
  /** `signal` aborts when the request is withdrawn or the other side goes away. */
  request(method: string, params: unknown, signal: AbortSignal): unknown
  notification(method: string, params: unknown): void
}

interface Message {
  id?: number
  method?: string
  params?: unknown
  result?: unknown
  error?: { code: number; message: string; data?: { code?: string; notice?: Notice } }
}

interface Waiter {
  resolve(result: unknown): void
  reject(error: RpcError): void
}

/** The other side of one connection. */
export class Peer {
  private nextId = 1
  private readonly waiting = new Map<number, Waiter>()
  private readonly running = new Map<number, AbortController>()
  private closedBy: RpcError | undefined

  constructor(
    input: Readable,
    private readonly output: Writable,
    private readonly handlers: Handlers,
  ) {
    // Not node:readline, which also ends a line at U+2028, as JSON strings may hold it.
    let unfinished = ''
    input.setEncoding('utf8').on('data', (chunk: string) => {
      const lines = chunk.split('\n')
      lines[0] = unfinished + lines[0]
      unfinished = lines.pop() ?? ''
      for (const line of lines) this.receive(line)
    })
    // A broken pipe means that the other side has gone, which our owner reports through close().
    output.on('error', () => {})
  }

  async request<Result>(method: string, params: unknown, signal?: AbortSignal): Promise<Result> {
    if (this.closedBy) throw this.closedBy
    if (signal?.aborted) throw cancelled()
    const id = this.nextId++
    const withdraw = (): void => {
      this.notify('$/cancelRequest', { id })
      this.waiting.get(id)?.reject(cancelled())
    }
    signal?.addEventListener('abort', withdraw)
    try {
      return (await new Promise((resolve, reject) => {
        this.waiting.set(id, { resolve, reject })
        this.send({ id, method, params })
      })) as Result
    } finally {
      this.waiting.delete(id)
      signal?.removeEventListener('abort', withdraw)
    }
  }

  notify(method: string, params: unknown): void {
    this.send({ method, params })
  }

  /** Fails our open requests with `reason`, and aborts the other side's. */
  close(reason: RpcError): void {
    this.closedBy ??= reason
    for (const waiter of this.waiting.values()) waiter.reject(this.closedBy)
    for (const controller of this.running.values()) controller.abort(this.closedBy)
  }

  private receive(line: string): void {
    if (this.closedBy) return
    const message = parse(line)
    if (!message) {
      this.close(new RpcError(notice('StrayOutput', { line: JSON.stringify(line.slice(0, 80)) })))
      this.output.end()
      return
    }
    const { id, method, params, result, error } = message
    if (method === '$/cancelRequest') {
      this.running.get((params as { id: number }).id)?.abort(cancelled())
    } else if (method !== undefined) {
      if (id === undefined) this.handlers.notification(method, params)
      else void this.answer(id, method, params)
    } else if (id !== undefined) {
      const waiter = this.waiting.get(id)
      if (error) waiter?.reject(readError(error))
      else waiter?.resolve(result)
    }
  }

  private async answer(id: number, method: string, params: unknown): Promise<void> {
    const controller = new AbortController()
    this.running.set(id, controller)
    try {
      const result = await this.handlers.request(method, params, controller.signal)
      this.send({ id, result: result ?? null })
    } catch (error) {
      const data =
        error instanceof RpcError
          ? { code: error.code, notice: error.notice }
          : { code: 'HOST_ERROR' }
      this.send({ id, error: { code: -32000, message: messageOf(error), data } })
    } finally {
      this.running.delete(id)
    }
  }

  private send(message: Message): void {
    if (this.closedBy) return
    // Rust strings cannot hold half of a surrogate pair, as text cut by length may end in.
    const json = JSON.stringify({ jsonrpc: '2.0', ...message }, (_key, value: unknown) =>
      typeof value === 'string' ? value.toWellFormed() : value,
    )
    const line = Buffer.from(`${json}\n`)
    if (line.length > MAX_MESSAGE_BYTES) {
      throw new RpcError(notice('MessageTooLarge', { mib: MAX_MESSAGE_BYTES >> 20 }))
    }
    this.output.write(line)
  }
}

function readError({ message, data }: NonNullable<Message['error']>): RpcError {
  const quoted = data?.code ? notice('FromHost', { code: data.code, message }) : message
  return new RpcError(data?.notice ?? quoted)
}

function parse(line: string): Message | undefined {
  try {
    const message = JSON.parse(line)
    return message.jsonrpc === '2.0' ? message : undefined
  } catch {
    // Not JSON, or null: the caller ends the connection.
    return undefined
  }
}
