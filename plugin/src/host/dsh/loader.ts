/** What the host's loader knows of the other plugins in the profile. */

import type { Fiber, Row, Scope } from './types.ts'

/** Resolves once no plugin is still starting. */
export async function loaded(ctx: Scope): Promise<void> {
  // The loader counts a plugin as starting only after the event that announces it.
  await Promise.resolve()
  await ctx.get('loader')?.await()
}

/** Whether `fiber` is a row of the profile, rather than a part of one or of an agent's preset. */
export function isSiblingPlugin({ entry, parent }: Fiber, ours: Fiber): boolean {
  if (!entry || entry === parent.fiber.entry) return false
  return entry.parent.tree === ours.entry?.parent.tree
}

/** Whether the row's plugin is starting or has started. */
export function isRunning({ fiber }: Row): boolean {
  return fiber?.state === 1 || fiber?.state === 2
}
