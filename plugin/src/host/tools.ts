/**
 * Offers tools to the model without ever taking a name from another plugin.
 *
 * The host fails whichever plugin registers a name second. So a tool of ours is withdrawn while
 * another plugin starts, and comes back afterwards if its name is still free.
 */

import type { Dispose, Fiber, Tool } from './dsh.ts'
import type { Fathom } from './feature.ts'

/** Keeps `tool` registered while `isOn()` holds and no other plugin has its name. */
export function offerTool({ ctx, notices }: Fathom, tool: Tool, isOn: () => boolean): void {
  const { name } = tool
  let unregister: Dispose | undefined
  let waiting = false

  const withdraw = (): void => {
    const registered = unregister
    unregister = undefined
    registered?.()
  }
  const update = (): void => {
    const isTaken = isOn() && !unregister && ctx.tools.get(name) !== undefined
    if (isTaken) notices.set(name, { kind: 'nameTaken', name })
    else notices.clear(name)
    if (!isOn()) withdraw()
    else if (!isTaken) unregister ??= ctx.tools.register(tool)
  }
  const updateOnceLoaded = (): void => {
    if (waiting) return
    waiting = true
    void notices.guard(name, async () => {
      // The loader counts a plugin as starting only after the event that announces it.
      await Promise.resolve()
      await ctx.get('loader')?.await()
      waiting = false
      if (ctx.fiber.uid !== null) update()
    })
  }

  update()
  ctx.on('loader/volatile-update', update)
  ctx.on('tools/change', () => {
    if (!unregister && isOn()) updateOnceLoaded()
  })
  ctx.on('internal/plugin', (fiber) => {
    if (!isStartingBeside(fiber, ctx.fiber)) return
    withdraw()
    updateOnceLoaded()
  })
}

/** Whether `fiber` is a row of the profile, rather than a part of one or of an agent's preset. */
function isStartingBeside({ uid, entry, parent }: Fiber, ours: Fiber): boolean {
  if (uid === null || !entry || entry === parent.fiber.entry) return false
  return entry.parent.tree === ours.entry?.parent.tree
}
