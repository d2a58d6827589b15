/** Offers tools to the model without ever taking a name from another plugin. */

import type { Dispose, Tool } from './dsh.ts'
import type { Fathom } from './feature.ts'

/** Keeps `tool` registered while `isOn()` holds and no other plugin has its name. */
export function offerTool({ ctx, notices }: Fathom, tool: Tool, isOn: () => boolean): void {
  const { name } = tool
  let withdraw: Dispose | undefined
  const update = (): void => {
    const holder = ctx.tools.get(name)
    if (isOn() && holder && !withdraw) {
      notices.set(name, { kind: 'nameTaken', name })
      return
    }
    notices.clear(name)
    if (isOn()) {
      withdraw ??= ctx.tools.register(tool)
    } else {
      withdraw?.()
      withdraw = undefined
    }
  }
  update()
  ctx.on('loader/volatile-update', update)
}
