/** The plugins that Fathom replaces, some of which may be running beside it. */

import { replacedPlugins } from '../../../wire/import.ts'
import type { Row, Scope } from '../../dsh/types.ts'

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

/** Their rows in this profile, whether they run or not. */
export function oldRows(ctx: Scope): Row[] {
  const rows = [...(ctx.get('loader')?.entries() ?? [])]
  return rows.filter(({ options }) => replacedPlugins.includes(options.name as Replaced))
}

/** Those that run now. */
export function running(ctx: Scope): string[] {
  const isRunning = ({ fiber }: Row): boolean => fiber?.state === 1 || fiber?.state === 2
  return oldRows(ctx)
    .filter(isRunning)
    .map(({ options }) => options.name)
}

export function ownerOf(name: string): string | undefined {
  return OWNERS[name]
}
