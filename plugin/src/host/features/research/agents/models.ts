/** The host's catalogue of models, and calls that need no agent. The user's default is only read. */

import type { Catalogue, Model, ModelInfo, TaskReply } from '../../../../wire/research.ts'
import type { Route } from '../../../dsh/agent-types.ts'
import { service } from '../../../dsh/helpers.ts'
import type { Scope } from '../../../dsh/types.ts'
import type { RunningTask } from './task.ts'

export function routeOf({ provider, model, effort }: Model): Route {
  return { provider, model, ...(effort ? { reasoningEffort: effort } : {}) }
}

export async function catalogue(ctx: Scope): Promise<Catalogue> {
  const llm = service(ctx, 'llm')
  const describe = async (provider: string, model: string): Promise<ModelInfo> => {
    const { context, reasoning } = await llm.resolveModelInfo(provider, model)
    const efforts = reasoning?.efforts.map(({ id }) => id) ?? []
    return { provider, model, efforts, contextWindow: context?.contextWindow }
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

/** Runs a task as one model call, with no history and no tools. */
export async function runOnce(ctx: Scope, running: RunningTask): Promise<TaskReply> {
  const { task, signal } = running
  const messages = [{ role: 'user' as const, content: [{ type: 'text', text: task.prompt }] }]
  const request = { ...routeOf(task.model), system: task.system, messages, signal }
  for await (const chunk of service(ctx, 'llm').stream(request)) {
    if (chunk.type === 'text-delta') running.text += chunk.text
    else if (chunk.type === 'usage') running.spent(chunk.usage)
    else if (chunk.type === 'finish') running.ending = chunk.reason
  }
  return running.reply()
}

/** A provider that is not set up fails to list its models, which is no reason to lose the others. */
async function succeeded<T>(attempts: Promise<T>[]): Promise<T[]> {
  const outcomes = await Promise.allSettled(attempts)
  return outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []))
}
