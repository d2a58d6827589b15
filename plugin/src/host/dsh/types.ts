/**
 * The parts of the host's server API that Fathom uses. The host ships no types.
 *
 * `agent-types.ts` and `log-types.ts` add to {@link Services}, {@link Events} and {@link Agent}.
 */

import type { IncomingMessage, ServerResponse } from 'node:http'

export type Dispose = () => void

export interface Session {
  id: string
  header: {
    cwd?: string
    origin?: string
    agentPreset?: string
    parentSession?: string
    delegationDepth?: number
  }
}

export interface Agent {
  id: string
  session: Session
}

/** One call of a tool. */
export interface ToolRun {
  callId: string
  name: string
  signal: AbortSignal
  agent?: Agent
}

/** What `defineTool` returns. */
export interface Tool {
  name: string
}

export interface Tools {
  register(tool: Tool): Dispose
  get(name: string): Tool | undefined
}

export interface Services {
  settings: { update(row: string, patch: object): Promise<void> }
  tools: Tools
  loader: { await(): Promise<void>; entries(): Iterable<Row> }
  profileContext: { name: string; home: string }
  sessions: { get(id: string): Session | undefined; flush(session: Session): Promise<unknown> }
  /** Only the store of JSONL logs has a `root`. */
  sessionPersistence: { root?: string }
  /** Web profile only. */
  connection: {
    admit(request: IncomingMessage): { rejection: number } | { peer: unknown }
    fetch: {
      register(route: {
        path: string
        methods: ('GET' | 'POST')[]
        requestBody: 'buffered'
        fetch(request: Request): Promise<Response>
      }): Dispose
    }
  }
  /** Web profile only. Its routes are public unless they call `connection.admit`. */
  webServer: {
    register(route: {
      kind: 'exact'
      path: string
      handler(request: IncomingMessage, response: ServerResponse): Promise<void>
    }): Dispose
  }
}

/** A row of the profile's configuration. */
export interface Row {
  /** `name` is the plugin's package. */
  options: { name: string; config?: unknown }
  parent: { tree: object }
  fiber?: Fiber
}

/** A running plugin. */
export interface Fiber {
  uid: number | null
  /** 1 while it starts, and 2 once it has. */
  state: number
  parent: Scope
  /** The configuration row that it, or the plugin that started it, was loaded from. */
  entry?: Row
}

export interface Events {
  /** One of this plugin's settings changed. */
  'loader/volatile-update': () => void
  'tools/change': () => void
  /** A plugin was created and is about to start, or (with no `uid`) has been disposed. */
  'internal/plugin': (fiber: Fiber) => void
}

/** A plugin's handle on the host. What is registered through it is undone when it unloads. */
export interface Scope {
  fiber: Fiber
  get<K extends keyof Services>(name: K): Services[K] | undefined
  /** Runs `use` whenever all the named services exist. If it throws, nothing else is affected. */
  inject<K extends keyof Services>(names: K[], use: (ctx: Context<K>) => void): unknown
  effect(setUp: () => () => unknown): Dispose
  on<K extends keyof Events>(event: K, listener: Events[K]): Dispose
  provide(name: string, service: object): Dispose
}

/** A scope that has declared the services `K`. Reading an undeclared one throws. */
export type Context<K extends keyof Services = never> = Scope & Pick<Services, K>
