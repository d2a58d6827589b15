/** The host's models, called directly. The user's default is only read. */

import type {
  Catalogue,
  ChatMessage,
  ChatReply,
  ChatRequest,
  Model,
  ModelInfo,
  ProviderFailure,
  Usage,
} from '../../wire/research.ts'
import { type Notice, notice, worded } from '../wording.ts'
import type { Block, Ending, ModelMessage, Route } from './agent-types.ts'
import { service, textOf } from './helpers.ts'
import type { Scope } from './types.ts'

/** A provider's failure is a result, since it has more to it than an error's code and message. */
export type Outcome<Value> = { value: Value } | { failure: ProviderFailure & { notice?: Notice } }

/** A reply as the host wants it back: its blocks untouched, and where they came from. */
type Replay = { dsh?: Pick<ModelMessage, 'content' | 'source'> } | undefined

export function routeOf({ provider, model, effort }: Model): Route {
  return { provider, model, ...(effort ? { reasoningEffort: effort } : {}) }
}

export async function catalogue(ctx: Scope): Promise<Catalogue> {
  const llm = service(ctx, 'llm')
  const describe = async (provider: string, model: string): Promise<ModelInfo> => {
    const { context, reasoning, inputModalities } = await llm.resolveModelInfo(provider, model)
    const efforts = reasoning?.efforts.map(({ id }) => id) ?? []
    const retry = llm.providerRetryPolicy(provider)
    const takesImages = inputModalities?.includes('image')
    return { provider, model, efforts, contextWindow: context?.contextWindow, takesImages, retry }
  }
  const providers = await succeeded(
    llm.listProviders().map(async ({ id: provider }) => {
      const models = await llm.listModels(provider)
      return succeeded(models.map(({ id }) => describe(provider, id)))
    }),
  )
  const { provider, model } = service(ctx, 'agentDefaultModel').currentSelection()
  return { default: { provider, model }, models: providers.flat() }
}

/** One reply. Nothing is repeated here: the engine does that. */
export async function complete(
  ctx: Scope,
  request: ChatRequest,
  withdrawn: AbortSignal,
): Promise<Outcome<ChatReply>> {
  const { model, system, tools, maxTokens, patienceMs } = request
  const silence = new AbortController()
  const timer = setTimeout(() => silence.abort(), patienceMs)
  const stream = service(ctx, 'llm').stream({
    ...routeOf(model),
    ...(tools.length > 0 && { tools }),
    ...(maxTokens && { maxTokens }),
    system,
    messages: request.messages.map((message) => hostMessage(message, model)),
    signal: AbortSignal.any([withdrawn, silence.signal]),
  })
  const content: Block[] = []
  let usage: Usage | undefined
  let [ending, replayState]: [Ending, unknown] = [{ kind: 'aborted' }, undefined]
  try {
    for await (const chunk of stream) {
      timer.refresh()
      if (chunk.type === 'block-end') content.push(chunk.block)
      if (chunk.type === 'finish') [ending, replayState] = [chunk.reason, chunk.replayState]
      if (chunk.type !== 'usage') continue
      const {
        inputTokens: input,
        outputTokens: output,
        cacheReadTokens = 0,
        cacheWriteTokens = 0,
      } = chunk.usage
      usage = { input, output, cacheRead: cacheReadTokens, cacheWrite: cacheWriteTokens }
    }
  } finally {
    clearTimeout(timer)
  }
  const { kind, failure } = ending
  if (!['stop', 'tool-calls', 'max-tokens'].includes(kind)) {
    const ours = (code: string, notice: Notice) => ({
      failure: { code, message: worded(notice), notice, usage },
    })
    if (silence.signal.aborted)
      return ours('TIMEOUT', notice('ModelSilent', { seconds: Math.round(patienceMs / 1000) }))
    if (!failure) return ours('HOST_ERROR', notice('TurnCutShort', { kind }))
    const { code, message, status, providerRetryAfterMs: wait } = failure
    return { failure: { code, message, status, retryAfterMs: wait && Math.ceil(wait), usage } }
  }
  const calls = content.flatMap(({ type, id = '', name = '', arguments: written = '' }) =>
    type === 'tool-call' ? { id, name, arguments: written } : [],
  )
  const source = { kind: 'model', provider: model.provider, model: model.model, replayState }
  usage ??= { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }
  return {
    value: {
      text: textOf(content),
      calls,
      isCut: kind === 'max-tokens',
      usage,
      replay: { dsh: { content, source } },
    },
  }
}

function hostMessage(message: ChatMessage, { provider, model }: Model): ModelMessage {
  const content: Block[] = message.text ? [{ type: 'text', text: message.text }] : []
  if (message.role === 'user') return { role: 'user', content }
  if (message.role === 'tool') {
    const { call: callId, isError } = message
    return { role: 'tool', content, toolCallId: callId, isError, source: { kind: 'tool', callId } }
  }
  // A run may have begun outside DSH.
  content.push(...message.calls.map((call) => ({ type: 'tool-call', ...call })))
  return {
    role: 'assistant',
    content,
    source: { kind: 'model', provider, model },
    ...(message.replay as Replay)?.dsh,
  }
}

/** A provider that is not set up fails to list its models, which is no reason to lose the others. */
async function succeeded<T>(attempts: Promise<T>[]): Promise<T[]> {
  const outcomes = await Promise.allSettled(attempts)
  return outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []))
}
