/** Writing in the host's composer. */

import type { ViewProps } from './types.ts'

/** The attribute of a tab that fills the conversation's height, with the host's composer over it. */
export const COMPOSER_OVERLAY = { 'data-conversation-composer-overlay': true }

/** Adds `text`, as a paragraph of its own if there is a draft. False while the composer is sending. */
export function appendToComposer(
  input: ViewProps['inputActions'],
  text: string,
  hasDraft: boolean,
): boolean {
  // After the caret, and not by setting the draft, which would flatten its references.
  const caret = input.captureInsertion()
  return input.insertText(hasDraft ? `\n\n${text}` : text, { ...caret, start: caret.end })
}
