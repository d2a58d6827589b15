import type { Context } from './types.ts'

/** Opens a session, restoring it if it is archived. */
export async function openSession(
  ctx: Context<'sessions' | 'workspaces' | 'uiWorkspace'>,
  id: string,
): Promise<void> {
  if (ctx.workspaces.list.getSnapshot().archivedSessionIds.includes(id)) {
    await ctx.uiWorkspace.unarchiveSession(id)
  }
  // Another process, such as a headless run, may have written it since the page listed sessions.
  if (!ctx.sessions.list.getSnapshot().byId[id]) await ctx.sessions.refresh()
  ctx.uiWorkspace.openSession(id)
}
