/** What each feature is given. */

import type { Context } from './dsh/types.ts'
import type { Engine } from './engine/supervisor.ts'
import type { EventStream } from './http/events.ts'
import type { Notices } from './notices.ts'
import type { Settings } from './settings.ts'
import type { Language } from './wording.ts'

/** The services that every profile has. A feature waits for others with `ctx.inject`. */
export const inject = ['tools', 'sessions', 'sessionPersistence', 'profileContext'] as const

export type PluginContext = Context<(typeof inject)[number]>

export interface Fathom {
  ctx: PluginContext
  settings: Settings
  engine: Engine
  events: EventStream
  notices: Notices
  /** The language of the page that last asked about research, if one has. */
  page: { language?: Language }
}

/** Registers one feature. A failure becomes a notice and leaves the other features alone. */
export type Feature = (fathom: Fathom) => unknown
