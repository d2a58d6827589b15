/** Keeps the keyboard on the page when the control that had the focus goes. */

import { type RefObject, useEffect } from 'react'

export function useKeepFocus(panel: RefObject<HTMLElement>): void {
  useEffect(() => {
    const element = panel.current
    if (!element) return
    let focused: Element | null = null
    const remember = (): void => {
      focused = document.activeElement
    }
    const removals = new MutationObserver(() => {
      if (!focused || focused.isConnected) return
      focused = null
      if (document.activeElement === document.body) element.focus({ preventScroll: true })
    })
    element.addEventListener('focusin', remember)
    removals.observe(element, { childList: true, subtree: true })
    return () => {
      element.removeEventListener('focusin', remember)
      removals.disconnect()
    }
  }, [panel])
}
