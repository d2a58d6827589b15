/** The research settings, as the engine declares them. */

import z from '@deepseek-ai/schemastery'
import { researchSettings as declared } from '../../wire/research.ts'

type Declaration = (typeof declared)[number]
type Value<D extends Declaration> = { number: number; boolean: boolean; string: string }[D['type']]
type Live<T> = { get(): T }

/** No range is given to the host, which would refuse to load the plugin; the engine clamps. */
function field({ type, default: value, description }: Declaration): z {
  const schema: z = z[type]()
  return schema.default(value).description(description).volatile()
}

export const researchSettings = Object.fromEntries(
  declared.map((setting) => [setting.key, field(setting)]),
) as {
  [D in Declaration as D['key']]: z<Value<D>, Live<Value<D>>>
}

/** The current values, which go to the engine with each request. */
export function currentValues(
  settings: Record<Declaration['key'], Live<unknown>>,
): Record<string, unknown> {
  return Object.fromEntries(declared.map(({ key }) => [key, settings[key].get()]))
}
