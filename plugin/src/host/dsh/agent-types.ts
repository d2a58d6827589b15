/** The parts of the host's server API that run and confine agents, beyond those in `types.ts`. */

import type { Agent, ToolRun } from './types.ts'

export interface Block {
  type: string
  text?: string
  /** These three are of a call of a tool. */
  id?: string
  name?: string
  arguments?: string
}

export interface Message {
  id: string
  content: Block[]
  source: { kind: string }
}

/** A message as a model is sent it. */
export interface ModelMessage {
  role: 'user' | 'assistant' | 'tool'
  content: Block[]
  id?: string
  source?: { kind: string; rpcId?: string; provider?: string; model?: string; callId?: string }
  toolCallId?: string
  isError?: boolean
}

export interface ModelRequest extends Route {
  system?: string
  messages: ModelMessage[]
  tools?: ToolSchema[]
  maxTokens?: number
  /** Of an agent's request. */
  sessionId?: string
  signal: AbortSignal
}

export interface Route {
  provider: string
  model: string
  reasoningEffort?: string
}

export interface TokenUsage {
  inputTokens: number
  outputTokens: number
  cacheReadTokens?: number
  cacheWriteTokens?: number
}

export interface ModelFailure {
  code: string
  message: string
  status?: number
  providerRetryAfterMs?: number
}

/** Why a turn, or a single model call, ended. */
export interface Ending {
  kind: string
  error?: ModelFailure
  failure?: ModelFailure
}

export type SessionEvent =
  | { type: 'assistant/message'; data: { turn: number; message: Message; usage?: TokenUsage } }
  | { type: 'turn/end'; data: { turn: number; reason: Ending } }

export type Chunk =
  | { type: 'block-start'; index: number; blockType: string }
  | { type: 'text-delta' | 'reasoning-delta'; index: number; text: string }
  | { type: 'block-end'; index: number; block: Block }
  | { type: 'usage'; usage: TokenUsage }
  | { type: 'finish'; reason: Ending; replayState?: unknown }

/** A tool call on its way through the host. */
export interface Call extends ToolRun {
  arguments: unknown
  rootCallId: string
  token: unknown
  /** Set for a call made from `run_code`. */
  parent?: unknown
  /** On some later hosts, the tools of this step, which their policies look a call up in. */
  toolSet?: unknown
  /** Gives the model a message after the call's result. */
  deferContext(message: unknown): void
}

export type NestedCall = Omit<Call, 'token' | 'deferContext'>

export type CallResult =
  | { isError: false; content: Block[]; value: unknown }
  | { isError: true; content: Block[]; error: { message: string; info?: { code?: string } } }

export interface ToolSchema {
  name: string
  description: string
  parameters: Record<string, unknown>
}

export interface Workspace {
  id: string
  path: string
  title: string
  sessionIds: string[]
  setTitle(title: string): Promise<void>
  attachSession(sessionId: string): Promise<void>
}

export interface AskUserQuestionItem {
  id: string
  question: string
  detail?: string
  options: { label: string }[]
  intent?: { kind: 'plan-review'; approve?: string }
}

export interface AskUserQuestionAnswerItem {
  id: string
  selected: string[]
  custom?: string
}

/** What the host's search provider returns. */
export interface WebSearchResult {
  sources: { url: string; title?: string; snippet?: string }[]
}

/** What the host's fetch provider returns. */
export interface WebFetchResult {
  url: string
  statusCode: number
  body: { kind: 'html' | 'text'; content: string }
  truncated: boolean
}

export interface AgentSetup {
  agentOptions: Route
  setup(ctx: Agent['ctx'], agent: Agent): Promise<void>
}

export interface OwnedAgent {
  agent: Agent
  dispose(): Promise<void>
}

type Next<T> = () => Promise<T>
type Decision = { kind: string }
declare module './types.ts' {
  interface Agent {
    /** What is registered here applies to this agent alone, and outlives the plugin. */
    ctx: Context<'tools'>
    inbox: { remove(messageId: string): boolean; clear(): void }
    /** Behind a turn that fails or is stopped, the message waits until another one comes. */
    followup(message: Message): void
    /** Also discards all that is queued, unless told to keep it. */
    cancel(cause: { kind: 'user' }, options?: { keepInbox: true }): void
    whenIdle(): Promise<void>
  }

  interface Tools {
    get(name: string, agent: Agent): ToolSchema | undefined
    restrict(filter: { allow: string[] } | { deny: string[] }): Dispose
    guard(refuse: (call: Call) => string | undefined): Dispose
    execute(call: NestedCall): Promise<CallResult>
  }

  interface Scope {
    on<K extends keyof Events>(event: K, listener: Events[K], options: { prepend: true }): Dispose
  }

  interface Services {
    agents: {
      get(id: string): Agent | undefined
      list(): Agent[]
      create(
        options: AgentSetup & {
          sessionId: string
          meta: Session['header'] & { isSeeded?: boolean }
          seed?: unknown[]
          inheritedEventCount?: number
        },
      ): Promise<OwnedAgent>
      resume(options: AgentSetup & { resumeSessionId: string }): Promise<OwnedAgent>
      /** Runs `operation` on the agent's behalf, which decides whose sign-in a provider uses. */
      withInitiator<T>(agent: Agent, operation: () => T): T
      withoutInitiator<T>(operation: () => T): T
    }
    agentDefaultModel: { currentSelection(): Route }
    /** Web profile only. */
    agentPresets: {
      list(): Promise<{ id: string; broken?: string }[]>
      mount(ctx: Agent['ctx'], id?: string): Promise<unknown>
    }
    appExit(status: number): void
    appReady: { onReady(listener: () => void): Dispose }

    llm: {
      listProviders(): { id: string }[]
      listModels(provider: string): Promise<{ id: string }[]>
      resolveModelInfo(
        provider: string,
        model: string,
      ): Promise<{
        context?: { contextWindow: number }
        reasoning?: { efforts: { id: string }[] }
        inputModalities?: string[]
      }>
      providerRetryPolicy(provider: string): {
        maxRetries: number
        initialDelayMs: number
        maxDelayMs: number
      }
      stream(request: ModelRequest): AsyncIterable<Chunk>
    }
    permissionPresets: {
      catalog(): { defaultPreset: string }
      current(session: Session): string
      set(session: Session, preset: string): void
    }
    sessionTitle: { rename(session: Session, title: string): unknown }
    userQuestions: {
      ask(request: {
        agent: Agent
        signal: AbortSignal
        questions: AskUserQuestionItem[]
      }): Promise<{ answers: AskUserQuestionAnswerItem[] }>
    }
    web: {
      /** Not in the host's catalogue, so a newer host may lack it. */
      config?: { fetchProvider?: { get(): string | undefined } }
      search(
        request: { query: string; maxResults: number },
        signal: AbortSignal,
      ): Promise<WebSearchResult>
      fetch(request: { url: string }, signal: AbortSignal): Promise<WebFetchResult>
    }
    /** Web profile only. */
    workspaceRegistry: {
      archivedSessionIds: readonly string[]
      get(id: string): Workspace | undefined
      list(): Workspace[]
      create(path: string, title: string): Promise<Workspace>
      archiveSession(id: string, options: { stopActivity: boolean }): Promise<void>
    }
  }

  interface Events {
    /** Runs before the agent's first request. If it throws, the agent is not created. */
    'agent/created': (event: { agent: Agent }) => unknown
    'agent/disposed': (event: { agent: Agent }) => void
    'llm/stream': (request: ModelRequest, next: () => AsyncIterable<Chunk>) => AsyncIterable<Chunk>
    'session/event': (session: Session, event: SessionEvent) => void
    'tools/pre-execute': (call: Call, next: Next<Decision>) => Promise<Decision>
    'tools/post-execute': (
      call: Call,
      result: CallResult,
      next: Next<Decision>,
    ) => Promise<Decision>
    'tools/execute': (call: Call, next: Next<CallResult>) => Promise<CallResult>
  }
}
