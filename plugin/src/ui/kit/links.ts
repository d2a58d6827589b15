/**
 * Links from one feature to another. A feature sets its link once it has started, so that the
 * others show no action that would lead nowhere.
 */

import type { Hit, SessionInfo } from '../../wire/search.ts'
import type { Scope } from '../dsh/types.ts'
import { Cell } from './store.ts'

/** Whether a hit is only to be shown, or a follow-up begun on its answer. */
export type Intent = 'open' | 'followUp'

/** One turn of a conversation or branch. */
export interface Exchange {
  sessionId: string
  turn: number
  question: string
  answer: string
}

/** Opens Tree View at a search's hit, restoring its conversation if that is archived. */
export const treeView = new Cell<
  ((session: SessionInfo, hit: Hit | undefined, intent: Intent) => Promise<void>) | undefined
>(undefined)

/** Opens the Deep search form, with the conversation up to an answer as its context. */
export const deepSearch = new Cell<((about: Exchange) => void) | undefined>(undefined)

/** Sets a link for as long as its feature runs. */
export function provideLink<Open>(ctx: Scope, link: Cell<Open | undefined>, open: Open): void {
  ctx.effect(() => {
    link.set(open)
    return () => link.set(undefined)
  })
}
