/** Writing in the host's composer. */

import type { ViewProps } from './types.ts'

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
