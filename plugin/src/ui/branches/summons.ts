/** How Chat and the search dialog send the user to a card, though Tree View is not mounted yet. */

import type { Hit, SessionInfo } from '../../wire/search.ts'
import type { Context } from '../dsh.ts'
import { selectTab } from '../host-dom/tabs.ts'
import { openSession } from '../navigation.ts'
import { Cell } from '../store.ts'
import { idOf } from './shape.ts'
import { NAMESPACE } from './text.ts'

export interface Summons {
  /** The main conversation. */
  root: string
  /** A node's id, or the host's id of an answer. */
  card: string | { answerId: string }
  marks?: string[]
  /** Set to begin a follow-up there. */
  ask?: { quote: string | undefined }
}

/** Tree View empties this when it has taken it up. */
export const summons = new Cell<Summons | undefined>(undefined)

/** A tree whose conversation DSH no longer has, and which is therefore shown in a dialog. */
export const orphan = new Cell<string | undefined>(undefined)

export function summon(ctx: Context<'locale'>, wanted: Summons): void {
  summons.set(wanted)
  void selectTab(wanted.root, ctx.locale.bind(NAMESPACE)('title'))
}

/** Opens a branch's conversation, and shows a search's hit in it or else the branch's start. */
export async function showInTree(
  ctx: Context<'locale' | 'sessions' | 'workspaces' | 'uiWorkspace'>,
  { sessionId: session, branch }: SessionInfo,
  hit: Hit | undefined,
): Promise<void> {
  const kind = hit?.role === 'user' ? 'question' : 'answer'
  const card = hit ? idOf({ session, turn: hit.turn }, kind) : session
  const wanted = { root: branch?.rootId ?? session, card, marks: hit?.words ?? [] }
  const isKnown = (): boolean => wanted.root in ctx.sessions.list.getSnapshot().byId
  if (!isKnown()) await ctx.sessions.refresh()
  if (isKnown()) {
    await openSession(ctx, wanted.root)
    summon(ctx, wanted)
  } else {
    summons.set(wanted)
    orphan.set(wanted.root)
  }
}
