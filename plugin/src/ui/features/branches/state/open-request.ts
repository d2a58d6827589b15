/** How Chat and the search dialog send the user to a card, though Tree View is not mounted yet. */

import type { Hit, SessionInfo } from '../../../../wire/search.ts'
import { openSession } from '../../../dsh/navigation.ts'
import { selectTab } from '../../../dsh/tabs.ts'
import type { Context } from '../../../dsh/types.ts'
import type { Intent } from '../../../kit/links.ts'
import { Cell } from '../../../kit/store.ts'
import { NAMESPACE } from '../text.ts'
import { idOf } from './nodes.ts'

export interface OpenRequest {
  /** The main conversation. */
  root: string
  /** A node's id, the host's id of an answer, or the latest completed answer of a line. */
  card: string | { answerId: string } | { latestOf: string }
  marks?: string[]
  /** Set to begin a follow-up there. */
  ask?: { quote?: string | undefined }
}

/** Tree View clears this once it has handled the request. */
export const openRequest = new Cell<OpenRequest | undefined>(undefined)

/** A tree whose conversation DSH no longer has, and which is therefore shown in a dialog. */
export const orphanedTree = new Cell<string | undefined>(undefined)

export function openTreeView(ctx: Context<'locale'>, wanted: OpenRequest): void {
  openRequest.set(wanted)
  void selectTab(wanted.root, ctx.locale.bind(NAMESPACE)('title'))
}

/** Opens the conversation of a search's hit, and shows that card or begins a follow-up on its turn. */
export async function showInTree(
  ctx: Context<'locale' | 'sessions' | 'workspaces' | 'uiWorkspace'>,
  { sessionId: session, branch }: SessionInfo,
  hit: Hit | undefined,
  intent: Intent,
): Promise<void> {
  const asks = intent === 'followUp'
  const kind = hit?.role === 'user' && !asks ? 'question' : 'answer'
  const turn = hit && hit.role !== 'title' ? hit.turn : 0
  const card = turn > 0 ? idOf({ session, turn }, kind) : asks ? { latestOf: session } : session
  const wanted = {
    root: branch?.rootId ?? session,
    card,
    marks: hit?.words ?? [],
    ...(asks && { ask: {} }),
  }
  const isKnown = (): boolean => wanted.root in ctx.sessions.list.getSnapshot().byId
  if (!isKnown()) await ctx.sessions.refresh()
  if (isKnown()) {
    await openSession(ctx, wanted.root)
    openTreeView(ctx, wanted)
  } else {
    openRequest.set(wanted)
    orphanedTree.set(wanted.root)
  }
}
