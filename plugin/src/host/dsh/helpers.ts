/** Reading the host's services and messages. */

import { RpcError } from '../engine/rpc.ts'
import { notice } from '../wording.ts'
import type { Block } from './agent-types.ts'
import type { Scope, Services } from './types.ts'

/** A service that a feature cannot do without. */
export function service<K extends keyof Services>(ctx: Scope, name: K): Services[K] {
  const found = ctx.get(name)
  if (!found) throw new RpcError(notice('ServiceMissing', { name }))
  return found
}

export function textOf(content: Block[]): string {
  return content.map((block) => (block.type === 'text' ? block.text : '')).join('')
}
