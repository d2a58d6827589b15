/** The real host in its web profile. It takes seconds to start, so share one within a test file. */

import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { callTool, type ScriptedModel, type ToolResult } from './model.ts'
import { Sandbox, type SandboxOptions } from './sandbox.ts'
import type { ScriptedWeb } from './web.ts'

/** A patch row that loads a one-file plugin. */
export function pluginRow(id: string, file: string, config?: object): object {
  return { insert: [{ id, name: pathToFileURL(file).href, config }] }
}

export class WebHost {
  /** The address that logs a browser in. It changes with each start. */
  loginUrl = ''
  /** What the host has printed since it last started. */
  output = ''
  /** Sent with every request. */
  readonly headers: Record<string, string> = {}
  private cookie = ''
  private child: ChildProcess | undefined

  private constructor(readonly sandbox: Sandbox) {}

  static async start(options: SandboxOptions = {}): Promise<WebHost> {
    const host = new WebHost(await Sandbox.create('web', options))
    await host.boot()
    return host
  }

  /** Starts a second host on this one's home. End it with {@link halt}. */
  async sibling(): Promise<WebHost> {
    const host = new WebHost(this.sandbox)
    await host.boot()
    return host
  }

  /** The id of the host's process, while that runs. */
  get pid(): number | undefined {
    return this.child?.exitCode === null && !this.child.signalCode ? this.child.pid : undefined
  }

  get model(): ScriptedModel {
    return this.sandbox.services.model
  }

  get web(): ScriptedWeb {
    return this.sandbox.services.web
  }

  get origin(): string {
    return new URL(this.loginUrl).origin
  }

  /** Starts the host's process: again, after {@link halt}. Only `evaluate` needs the probe. */
  async boot({ probe = true } = {}): Promise<void> {
    const patches = ['wheel.patch.yml', ...(probe ? ['probe.patch.yml'] : [])]
    const child = this.sandbox.spawn([
      'web',
      ...patches.flatMap((name) => ['--patch', join(import.meta.dirname, name)]),
      ...['--port', '0', '--no-open'],
    ])
    this.child = child
    const kill = (): boolean => child.kill('SIGKILL')
    process.once('exit', kill)
    child.once('exit', () => process.off('exit', kill))
    this.output = ''
    this.loginUrl = await new Promise((resolve, reject) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.setEncoding('utf8').on('data', (chunk: string) => {
          this.output += chunk
          const url = /dsh web: (http\S+)\s/.exec(this.output)?.[1]
          if (url) resolve(url)
        })
      }
      child.on('error', reject)
      child.on('close', () => reject(new Error(`The host exited:\n${this.output}`)))
    })
    const login = await fetch(this.loginUrl, { redirect: 'manual' })
    this.cookie = login.headers.get('set-cookie')?.split(';')[0] ?? ''
  }

  /** Ends the host's process and keeps its home. */
  async halt(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    if (this.child?.kill(signal)) await once(this.child, 'exit')
  }

  /** Ends the host and removes its home. */
  async stop(): Promise<void> {
    await this.halt()
    this.sandbox.remove()
  }

  /** Requests a path with the host's cookie. */
  fetch(path: string, init: RequestInit = {}): Promise<Response> {
    const headers = { cookie: this.cookie, ...this.headers, ...init.headers }
    return fetch(this.origin + path, { ...init, headers })
  }

  /** The JSON reply to a GET, or to a POST of `body`. */
  async json<Reply = any>(path: string, body?: unknown): Promise<Reply> {
    const init = body === undefined ? {} : { method: 'POST', body: JSON.stringify(body) }
    const response = await this.fetch(path, init)
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`)
    return (await response.json()) as Reply
  }

  /**
   * Runs a function inside the host, as another plugin. It reaches services with `ctx.get(name)`.
   * Like Playwright's `evaluate`, it closes over nothing, and its argument and result are JSON.
   */
  async evaluate<Argument, Result>(
    run: (ctx: any, argument: Argument) => Result,
    argument?: Argument,
  ): Promise<Awaited<Result>> {
    const { value, error } = await this.json('/api/probe', { source: run.toString(), argument })
    if (error) throw new Error(`In the host: ${error}`)
    return value
  }

  /** Changes Fathom's settings while it runs. */
  async configure(settings: Record<string, unknown>): Promise<void> {
    await this.evaluate((ctx, patch) => ctx.get('settings').update('fathom', patch), settings)
  }

  /** Runs `use` while the host has another fetch provider than its default. */
  async withFetchProvider<Result>(id: string, use: () => Promise<Result>): Promise<Result> {
    const select = (fetchProvider: string) =>
      this.evaluate((ctx, patch) => ctx.get('settings').update('web', patch), { fetchProvider })
    await select(id)
    return use().finally(() => select('http'))
  }

  /** Makes a session and returns its id. */
  newSession({ cwd = this.sandbox.workspace, title = '' } = {}): Promise<string> {
    return this.evaluate(
      async (ctx, { cwd, title }) => {
        const sessions = ctx.get('sessionController')
        const workspace = await ctx.get('workspaceRegistry').create(cwd)
        const { sessionId } = await sessions.create({ workspaceId: workspace.id })
        if (title) await sessions.rename({ sessionId, title })
        return sessionId
      },
      { cwd, title },
    )
  }

  /** Sends a prompt and waits for the turn to end. Returns why it did: `completed`, `aborted`… */
  ask(sessionId: string, text: string): Promise<string> {
    return this.evaluate(
      (ctx, { sessionId, text }) =>
        new Promise<string>((resolve, reject) => {
          const stop = ctx.on('session/event', (session: any, event: any) => {
            if (session.id !== sessionId || event.type !== 'turn/end') return
            stop()
            const flushed = Promise.resolve().then(() => ctx.get('sessions').flush(session))
            flushed.then(() => resolve(event.data.reason.kind), reject)
          })
          const content = [{ type: 'text', text }]
          const prompt = { requestId: crypto.randomUUID(), sessionId, mode: 'queue', content }
          ctx.get('sessionController').prompt(prompt, new AbortController().signal).catch(reject)
        }),
      { sessionId, text },
    )
  }

  /** Has the model call one tool in a turn of `sessionId`, and returns what the model got back. */
  async runTool(
    sessionId: string,
    name: string,
    input: object,
    prompt = 'Go on.',
  ): Promise<ToolResult> {
    this.model.script = callTool(name, input)
    await this.ask(sessionId, prompt)
    const result = this.model.requests.at(-1)?.results[0]
    if (!result) throw new Error(`The model got no result from ${name}.`)
    return result
  }

  /** Presses Stop in a session. */
  async cancel(sessionId: string): Promise<void> {
    await this.evaluate(
      (ctx, id) => ctx.get('sessionController').cancel({ sessionId: id }),
      sessionId,
    )
  }

  /** The ids of the engine processes that this host has started and that still run. */
  enginePids(): Promise<number[]> {
    return this.evaluate(() =>
      (process as any)
        ._getActiveHandles()
        .filter((handle: any) => handle.spawnargs?.includes('serve'))
        .map((child: any) => child.pid),
    )
  }
}
