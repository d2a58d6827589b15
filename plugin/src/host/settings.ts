/** All settings, gathered from the features. They are flat, and each can change while we run. */

import z from '@deepseek-ai/schemastery'
import { engineSettings } from './engine/settings.ts'
import { branchSettings } from './features/branches/settings.ts'
import { researchSettings } from './features/research/settings.ts'
import { searchSettings } from './features/search/settings.ts'

export const Config = z.object({
  ...engineSettings,
  ...searchSettings,
  ...researchSettings,
  ...branchSettings,
})

/** Read a setting with `.get()` each time it is needed. */
export type Settings = ReturnType<typeof Config>
