// Packages that the host provides at run time. Each is a peer dependency in package.json. An export
// that a host lacks is undefined, and `needs.ts` tests for it.

declare module '@deepseek-ai/dsh-llm' {
  export const APP_IDENTITY: { version: string } | undefined
  export function createUserMessage(message: {
    content: import('./agent-types.ts').Block[]
    source: { kind: 'user'; rpcId?: string } | { kind: 'ptc-mode' }
  }): import('./agent-types.ts').Message
}

declare module '@deepseek-ai/dsh-session' {
  /** The events up to and including `boundary`, marked as inherited. */
  export function buildForkSeed<Event>(events: readonly Event[], boundary: number): Event[]
}

declare module '@deepseek-ai/dsh-subprocess' {
  /** The host's environment without credentials, and with its proxy settings. */
  export function scrubbedParentEnv(): Record<string, string>
}

declare module '@deepseek-ai/dsh-tools' {
  /** JSON Schema, except that a property says for itself whether it is `required`. */
  export interface ValueSpec {
    type: 'string' | 'integer' | 'number' | 'boolean' | 'array' | 'object'
    description?: string
    required?: true
    enum?: string[]
    items?: ValueSpec
    properties?: Record<string, ValueSpec>
    additionalProperties?: boolean
  }

  export function defineTool<Args, Value>(options: {
    name: string
    description: string
    parameters: Record<string, ValueSpec>
    output: {
      schema: ValueSpec
      render(args: Args, value: Value): { type: 'text'; text: string }[]
      presentationMeta?(args: Args, value: Value): unknown
    }
    timeoutMs?: number
    isConcurrencySafe?(args: Args): boolean
    execute(args: Args, run: import('./types.ts').ToolRun): Promise<Value>
  }): import('./types.ts').Tool
}
