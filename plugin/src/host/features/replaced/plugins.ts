/** The plugins that Fathom replaces, some of which may be running beside it. */

import { replacedPlugins } from '../../../wire/import.ts'
import { isRunning, isSiblingPlugin, loaded } from '../../dsh/loader.ts'
import type { Row, Scope } from '../../dsh/types.ts'
import type { Fathom } from '../../feature.ts'
import { notice } from '../../wording.ts'

type Replaced = (typeof replacedPlugins)[number]

/** Each name that Fathom shares with one of them. */
const OWNERS: Record<string, Replaced> = {
  deepsearch: 'dsh-deepsearch',
  deep_research: 'dsh-socrates',
  session_search: 'dsh-session-search',
  session_read: 'dsh-session-search',
  '/session-search/query': 'dsh-session-search',
  '/session-search/read': 'dsh-session-search',
  super_search: 'dsh-super-search',
  'ctx.superSearch': 'dsh-super-search',
}

/** The replaced plugins' rows in this profile's configuration, whether they run or not. */
export function replacedRows(ctx: Scope): Row[] {
  const rows = [...(ctx.get('loader')?.entries() ?? [])]
  return rows.filter(({ options }) => replacedPlugins.includes(options.name as Replaced))
}

/** The names of the replaced plugins that are running. */
export function runningReplaced(ctx: Scope): string[] {
  return replacedRows(ctx)
    .filter(isRunning)
    .map(({ options }) => options.name)
}

export function ownerOf(name: string): string | undefined {
  return OWNERS[name]
}

/** Keeps up the notice that names the running plugins whose work Fathom does. */
export function replacedNotice({ ctx, notices }: Fathom): void {
  const update = (): void => {
    const names = runningReplaced(ctx).sort()
    if (names.length > 0) notices.set('replaced', notice('Replaces', { names }))
    else notices.clear('replaced')
  }
  update()
  ctx.on('internal/plugin', (fiber) => {
    if (isSiblingPlugin(fiber, ctx.fiber))
      void notices.guard('replaced', () => loaded(ctx).then(update))
  })
}
