/** All settings, as the engine declares them. They are flat, and each can change while we run. */

import z from '@deepseek-ai/schemastery'
import { researchSettings } from '../wire/research.ts'
import { pluginSettings } from '../wire/settings.ts'

type Declaration = (typeof pluginSettings | typeof researchSettings)[number]
type Value<D extends Declaration> = { number: number; boolean: boolean; string: string }[D['type']]
type Fields = { [D in Declaration as D['key']]: z<Value<D>, { get(): Value<D> }> }

export const Config = z.object(
  Object.fromEntries([
    ...pluginSettings.map((setting) => [setting.key, field(setting, 'refused')]),
    ...researchSettings.map((setting) => [setting.key, field(setting, 'clamped')]),
  ]) as Fields,
)

/** Read a setting with `.get()` each time it is needed. */
export type Settings = ReturnType<typeof Config>

/** A host that knows a range refuses to load the plugin outside it. Otherwise the engine clamps. */
function field(setting: Declaration, outOfRange: 'refused' | 'clamped'): z {
  const plain: z =
    setting.type === 'number' && outOfRange === 'refused'
      ? z.number().step(1).min(setting.min).max(setting.max)
      : z[setting.type]()
  // The host keeps a secret from its page, and says only whether it has a value: so no default.
  const isSecret = 'secret' in setting && setting.secret
  const schema = isSecret ? plain.role('secret') : plain.default(setting.default)
  return schema.description(setting.description).volatile()
}
