/** What a branch takes over from a log, so that its request begins as that log's last one did. */

import { RpcError } from '../engine/rpc.ts'
import { notice } from '../wording.ts'
import type { Route } from './agent-types.ts'
import { service } from './helpers.ts'
import type { Log, LogEvent } from './log-types.ts'
import type { Scope } from './types.ts'

export interface Inheritance {
  route: Route
  preset: string | undefined
  /** Whether the model was offered this tool, if the log tells. */
  hadTool(name: string): boolean | undefined
}

export async function readLog(ctx: Scope, id: string): Promise<Log> {
  using log = await service(ctx, 'sessionQuery').observeSession(id, { projectionMode: 'none' })
  return { header: log.header, events: log.events }
}

/** The log up to the end of `turn`; for turn 0, up to the start of the first. */
export function through({ header, events }: Log, turn: number): Log {
  const last = events.findIndex((event) =>
    turn === 0
      ? event.type === 'turn/start'
      : event.type === 'turn/end' && event.data.turn === turn,
  )
  if (last < 0) throw new RpcError(notice('TurnNotEnded', { turn }))
  return { header, events: events.slice(0, turn === 0 ? last : last + 1) }
}

export function inheritanceOf(ctx: Scope, { header, events }: Log): Inheritance {
  const last = <T extends LogEvent['type']>(type: T) =>
    events.findLast((event): event is LogEvent & { type: T } => event.type === type)
  const request = last('request/header')?.data.header
  const { provider, model, reasoningEffort } =
    request?.config ?? service(ctx, 'agentDefaultModel').currentSelection()
  const isChosen = reasoningEffort && !request?.adapterDefaults?.reasoningEffort
  const offered = new Set(request?.tools?.map(({ name }) => name))
  const declared = offered.has('run_code') ? declarations(events) : undefined
  for (const [, name = ''] of declared?.matchAll(/^ {2}"?([^\s":]+)"?: /gm) ?? []) offered.add(name)
  const isKnown = !offered.has('run_code') || declared !== undefined
  return {
    route: { provider, model, ...(isChosen ? { reasoningEffort } : {}) },
    preset: last('agent-preset/selected')?.data.agentPreset ?? header.agentPreset,
    hadTool: (name) => request === undefined || offered.has(name) || (isKnown ? false : undefined),
  }
}

/**
 * Tools that are called from `run_code` are declared in the system prompt. A newer host logs only the
 * sections that have changed, so they need not be in its last message.
 */
function declarations(events: readonly LogEvent[]): string | undefined {
  return events
    .flatMap((event) => (event.type === 'system/message' ? event.data.message.content : []))
    .map(({ text = '' }) => /^interface ToolArgsMap \{$(.*?)^\}/ms.exec(text)?.[1])
    .findLast((declared) => declared !== undefined)
}
