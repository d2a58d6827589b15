/** Takes a claim to a conversation's composer, where the user adds a question and sends it. */

import { useEffect } from 'react'
import { withoutSessionLinks } from '../../../../shared/dsh/session-links.ts'
import { appendToComposer } from '../../../dsh/composer.ts'
import { draftSession, openSession } from '../../../dsh/navigation.ts'
import type { Context, ViewProps } from '../../../dsh/types.ts'
import { Cell, useStore } from '../../../kit/store.ts'

/** Words for a composer that is not mounted yet. */
const waiting = new Cell<{ session: string; text: string } | undefined>(undefined)

/** Offers `text` in the run's conversation, or in a new one if there is none to be had. */
export async function followUp(
  ctx: Context<'sessions' | 'workspaces' | 'uiWorkspace' | 'conversation'>,
  lead: string | null,
  claim: string,
): Promise<void> {
  const text = withoutSessionLinks(claim)
  const isListed = (id: string): boolean => id in ctx.sessions.list.getSnapshot().byId
  if (lead && !isListed(lead)) await ctx.sessions.refresh()
  if (!lead || !isListed(lead)) return draftSession(ctx, undefined, text)
  await openSession(ctx, lead)
  waiting.set({ session: lead, text })
}

/** Is mounted, invisibly, beside every composer, because only a session's slots can write in one. */
export function FollowUp({ sessionId, inputActions, useInput }: ViewProps): null {
  const offered = useStore(waiting)
  const draft = useInput((input) => input.draft)
  useEffect(() => {
    if (offered?.session !== sessionId) return
    // A frame later, the host has put back the draft that it kept.
    const frame = requestAnimationFrame(() => {
      waiting.set(undefined)
      appendToComposer(inputActions, offered.text, draft)
    })
    return () => cancelAnimationFrame(frame)
  }, [offered, sessionId, inputActions, draft])
  return null
}
