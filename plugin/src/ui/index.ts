/** The plugin's browser half. */

import { branches } from './branches/index.tsx'
import type { Scope } from './dsh.ts'
import { research } from './research/index.tsx'
import { search } from './search/index.tsx'
import { settings } from './settings/index.tsx'

export function apply(ctx: Scope): void {
  for (const start of [search, research, settings, branches]) start(ctx)
}
