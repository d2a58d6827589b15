/** The parts of the host's server API that only branches use. */

import type { Chunk, Message, Route, ToolSchema } from './agent-types.ts'
import type { Session } from './types.ts'

/** The events of a log that a fork depends on. A log has many others. */
export type LogEvent = { seq: number } & (
  | { type: 'turn/start' | 'turn/end'; data: { turn: number } }
  | { type: 'agent-preset/selected'; data: { agentPreset: string } }
  | { type: 'system/message'; data: { message: Message } }
  | { type: 'request/header'; data: { header: RequestHeader } }
)

export interface RequestHeader {
  config: Route
  /** The parts of `config` that nobody chose. */
  adapterDefaults?: { reasoningEffort?: boolean }
  tools?: ToolSchema[]
}

export interface Log {
  header: Session['header']
  events: readonly LogEvent[]
}

type Frame = { type: 'start'; turn: number } | { type: 'chunk'; chunk: Chunk } | { type: 'end' }

declare module './types.ts' {
  interface Agent {
    status: 'idle' | 'running'
  }

  interface Tools {
    schemas(agent: Agent): ToolSchema[]
  }

  interface Services {
    sessionQuery: {
      /** Reads a live or stored session without copying it, and without starting its agent. */
      observeSession(id: string, options: { projectionMode: 'none' }): Promise<Log & Disposable>
    }
  }

  interface Events {
    'agent/assistant-stream': (event: { agent: Agent; frame: Frame }) => void
    'agent/status': (event: { agent: Agent; status: Agent['status'] }) => void
  }
}
