/** The research settings, as the engine declares them. */

import z from '@deepseek-ai/schemastery'
import { researchSettings as declared } from '../../../wire/research.ts'

type Declaration = (typeof declared)[number]
type Value<D extends Declaration> = { number: number; boolean: boolean; string: string }[D['type']]
type Live<T> = { get(): T }

/** No range is given to the host, which would refuse to load the plugin; the engine clamps. */
function field(setting: Declaration): z {
  const plain: z = z[setting.type]()
  // The host keeps a secret from its page, and says only whether it has a value: so no default.
  const isSecret = 'secret' in setting && setting.secret
  const schema = isSecret ? plain.role('secret') : plain.default(setting.default)
  return schema.description(setting.description).volatile()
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
