/**
 * Keeps one engine running for all features.
 *
 * The engine starts on first use. After a crash it starts again, each time after a longer pause;
 * when it keeps crashing, or cannot start at all, nothing more happens until the next request.
 */

import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Dispose } from '../dsh/types.ts'
import type { Notices } from '../notices.ts'
import { type CodedNotice, notice } from '../wording.ts'
import { whyMissing } from './launch.ts'
import { EngineProcess, type Launch } from './process.ts'
import { cancelled, type Handlers, noticeOf, RpcError } from './rpc.ts'

/** The pause before each restart in a series of crashes. */
const BACK_OFF_MS = [100, 400, 1600]
/** A run this long ends a series of crashes. */
const STABLE_MS = 30_000
const NOTICE = 'engine'

type RequestHandler = (params: never, signal: AbortSignal) => unknown

export class Engine {
  /** The run that requests go to, which may still be starting. */
  private current: Promise<EngineProcess> | undefined
  private process: EngineProcess | undefined
  private launched = ''
  private crashes = 0
  private disposed = false
  private readonly requestHandlers = new Map<string, RequestHandler>()
  private readonly listeners = new Set<{ method: string; listen(params: never): unknown }>()

  constructor(
    private readonly launch: () => Launch,
    private readonly notices: Notices,
  ) {}

  /**
   * Asks the engine. Aborting `signal` withdraws the request. Fails with an {@link RpcError}: the
   * engine's own, `CANCELLED`, `ENGINE_STOPPED` if it died meanwhile, or `ENGINE_UNAVAILABLE`.
   */
  async request<Result>(method: string, params: unknown, signal?: AbortSignal): Promise<Result> {
    const process = await unlessAborted(this.current ?? this.begin(0), signal)
    return process.peer.request(method, params, signal)
  }

  /** Tells the engine, if it is running. */
  notify(method: string, params: unknown): void {
    this.process?.peer.notify(method, params)
  }

  /**
   * Answers the engine's requests for `method`. `signal` aborts when the engine withdraws one or
   * dies. Throw an {@link RpcError} to choose the notice that the engine sees.
   */
  onRequest<Params>(
    method: string,
    handler: (params: Params, signal: AbortSignal) => unknown,
  ): Dispose {
    this.requestHandlers.set(method, handler)
    return () => this.requestHandlers.delete(method)
  }

  /** Listens to the engine's notifications, or to `$/started` and `$/stopped` for each run. */
  onNotification<Params>(method: string, listen: (params: Params) => unknown): Dispose {
    const listener = { method, listen }
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  /** Starts the engine ahead of the first request. */
  start(): void {
    if (!this.current) this.begin(0)
  }

  /** Starts the engine afresh if the settings now ask for another program or other arguments. */
  reconfigure(): void {
    const wanted = commandLine(this.launch())
    if (!this.launched || this.launched === wanted) return
    this.launched = wanted
    this.crashes = 0
    this.begin(0)
  }

  /** Stops the engine for good. */
  async dispose(): Promise<void> {
    this.disposed = true
    await this.stopProcess()
  }

  private begin(pauseMs: number): Promise<EngineProcess> {
    const previous = this.current
    const run = (async (): Promise<EngineProcess> => {
      await Promise.allSettled([previous])
      await this.stopProcess()
      await sleep(pauseMs)
      return this.spawn()
    })()
    this.current = run
    run.catch(() => {
      // A notice has told the user. The next request tries again.
      if (this.current === run) this.current = undefined
    })
    return run
  }

  private async spawn(): Promise<EngineProcess> {
    if (this.disposed) throw new RpcError(notice('SwitchedOff'))
    const launch = this.launch()
    const { path, version: wanted } = launch
    this.launched = commandLine(launch)
    if (!existsSync(path)) throw this.unavailable(whyMissing(path))

    let problem: CodedNotice
    try {
      const process = new EngineProcess(launch, this.handlers)
      this.process = process
      const found = await process.greet()
      if (found === undefined) {
        this.watch(process)
        return process
      }
      problem = notice('EngineMismatch', { path, found, wanted })
    } catch (error) {
      problem = notice('EngineBroken', { path, detail: noticeOf(error) })
    }
    await this.stopProcess()
    throw this.unavailable(problem)
  }

  private watch(process: EngineProcess): void {
    const startedAt = performance.now()
    this.notices.clear(NOTICE)
    this.handlers.notification('$/started', {})
    void process.exited.then((detail) => {
      this.handlers.notification('$/stopped', {})
      if (this.process !== process) return
      if (performance.now() - startedAt > STABLE_MS) this.crashes = 0
      const pauseMs = BACK_OFF_MS[this.crashes++]
      if (pauseMs === undefined) {
        this.current = undefined
        this.notices.set(NOTICE, notice('EngineCrashing', { detail }))
      } else {
        this.begin(pauseMs)
      }
    })
  }

  private async stopProcess(): Promise<void> {
    const process = this.process
    this.process = undefined
    await process?.stop()
  }

  private unavailable(problem: CodedNotice): RpcError {
    if (!this.disposed) this.notices.set(NOTICE, problem)
    return new RpcError(problem)
  }

  private readonly handlers: Handlers = {
    request: (method, params, signal) => {
      const handler = this.requestHandlers.get(method)
      if (!handler) throw new RpcError(notice('UnknownMethod', { method }))
      return handler(params as never, signal)
    },
    notification: (method, params) => {
      for (const listener of this.listeners) {
        if (listener.method === method) {
          void this.notices.guard(method, () => listener.listen(params as never))
        }
      }
    },
  }
}

function commandLine({ path, args }: Launch): string {
  return JSON.stringify([path, args])
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(cancelled())
    if (signal?.aborted) return abort()
    signal?.addEventListener('abort', abort)
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort))
  })
}
