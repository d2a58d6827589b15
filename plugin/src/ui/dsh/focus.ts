/**
 * The host's composer takes the focus when its session has loaded, even from an open dialog, and
 * Enter would then send the model what was meant for the dialog.
 */

import type { Dispose } from './types.ts'

/** Calls `takeBack` whenever the page behind a dialog gets the focus. */
export function guardFocus(takeBack: () => void): Dispose {
  const onFocus = ({ target }: FocusEvent): void => {
    // Dialogs and their menus are outside the root. Deferred, because one that is closing hands
    // the focus back to the page just before it goes.
    if ((target as Element).closest('#root')) queueMicrotask(takeBack)
  }
  document.addEventListener('focusin', onFocus)
  return () => document.removeEventListener('focusin', onFocus)
}
