/** Enter and Escape in a text field, unless they belong to an input method. */

import type { KeyboardEvent } from 'react'

/** Safari ends a composition before its last key, which then has only this code to tell it by. */
const INPUT_METHOD_CODE = 229

function is(key: string, event: KeyboardEvent): boolean {
  const isComposing = event.nativeEvent.isComposing || event.keyCode === INPUT_METHOD_CODE
  if (event.key !== key || isComposing) return false
  event.preventDefault()
  return true
}

export const isSubmit = (event: KeyboardEvent): boolean => is('Enter', event)
export const isCancel = (event: KeyboardEvent): boolean => is('Escape', event)
