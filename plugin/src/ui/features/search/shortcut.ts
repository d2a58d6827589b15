/** Ctrl/Cmd+Shift+K, in the host's list of shortcuts, where the user can change it. */

import { isOtherModalOpen } from '../../dsh/modals.ts'
import type { Context, KeyBinding } from '../../dsh/types.ts'
import { Cell } from '../../kit/store.ts'

/** The command's id, and the name by which the host knows the dialog. */
export const COMMAND = 'fathom.search'

/** The key that opens the dialog now, to show and to announce. */
export interface KeyHint {
  keys: string[]
  aria?: string
}

export const keyHint = new Cell<KeyHint>({ keys: [] })

const KEY: KeyBinding = { code: 'KeyK', modifiers: ['primary', 'shift'] }
/** All but `web:linux`, for which the host refuses this key. */
const PROFILES = ['desktop:macos', 'desktop:windows', 'desktop:linux', 'web:macos', 'web:windows']
const LINUX_HINT: KeyHint = { keys: ['Ctrl', '+', 'Shift', '+', 'K'], aria: 'Control+Shift+K' }

export async function registerShortcut(
  ctx: Context<'shortcuts'>,
  label: () => string,
  run: () => void,
): Promise<void> {
  // The second plugin to register a key throws and takes the page down, so we go last.
  await ctx.get('loader')?.await()
  const { shortcuts } = ctx
  const register = (defaults: Record<string, KeyBinding>): unknown =>
    ctx.effect(() =>
      shortcuts.register({
        id: COMMAND,
        label,
        aliases: ['search history', 'fathom'],
        regions: ['page', 'editable', 'terminal'],
        modals: [COMMAND],
        defaults,
        resolve: () => ({ status: 'handled', run }),
      }),
    )
  let keyIsOurs = true
  try {
    register(Object.fromEntries(PROFILES.map((profile) => [profile, KEY])))
  } catch {
    // Another plugin has the key and keeps it. The user can still choose one for us.
    keyIsOurs = false
    register({})
  }

  // In a Linux browser we listen for the default ourselves, until the user picks or clears a key.
  const inLinuxBrowser = shortcuts.runtime === 'web' && shortcuts.platform === 'linux'
  const updateHint = (): void => {
    const row = shortcuts.catalog.getSnapshot().find(({ id }) => id === COMMAND)
    keyHint.set(inLinuxBrowser && keyIsOurs && !row?.modified ? LINUX_HINT : (row ?? { keys: [] }))
  }
  const onKeyDown = (event: KeyboardEvent): void => {
    const { code, ctrlKey, shiftKey, altKey, metaKey, defaultPrevented, isComposing } = event
    if (code !== KEY.code || !ctrlKey || !shiftKey || altKey || metaKey) return
    if (keyHint.getSnapshot() !== LINUX_HINT || defaultPrevented || isComposing) return
    if (isOtherModalOpen(COMMAND)) return
    event.preventDefault()
    run()
  }
  updateHint()
  ctx.effect(() => shortcuts.catalog.subscribe(updateHint))
  ctx.effect(() => {
    addEventListener('keydown', onKeyDown)
    return () => removeEventListener('keydown', onKeyDown)
  })
}
