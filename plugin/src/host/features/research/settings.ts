import { researchSettings } from '../../../wire/research.ts'
import type { Settings } from '../../settings.ts'

/** The current values of the research settings, which go to the engine with each request. */
export function currentValues(settings: Settings): Record<string, unknown> {
  return Object.fromEntries(researchSettings.map(({ key }) => [key, settings[key].get()]))
}
