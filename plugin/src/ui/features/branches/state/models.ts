import type { Line } from '../../../../wire/branches.ts'
import type { Model } from '../../../../wire/research.ts'

export function modelName({ model, effort }: Model): string {
  return effort ? `${model} (${effort})` : model
}

export function isSameModel(a: Model | null | undefined, b: Model | null | undefined): boolean {
  return a?.provider === b?.provider && a?.model === b?.model && a?.effort === b?.effort
}

/** What tells a branch from others that begin with the same question. */
export function lineName({ from, label, turns: [first] }: Line): string | undefined {
  if (!from) return undefined
  return first?.model ? `${label} · ${modelName(first.model)}` : label
}
