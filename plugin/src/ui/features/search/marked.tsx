/** One line of text with the query's words marked. */

import type { ReactNode } from 'react'
import type { Utf16Range } from '../../../wire/search.ts'
import type { AnyHit } from './state/rows.ts'

/**
 * Markdown's punctuation, which is only noise in one line: fences, backticks, a table's rule, a
 * heading's hashes, and the stars of bold text (the first of a pair, or the last).
 */
const MARKUP =
  /`{3,}\w*|`|(?:\|\s?:?-{3,}:?\s?)+\|?|(?<=^|\s)#{2,6}\s|\*\*(?=[^\s*][^*]*\*\*)|(?<=\*\*[^*]*[^\s*])\*\*/g
/** Where one row of a table ends and the next begins. Elsewhere a bar may be a shell's pipe. */
const ROW_BREAK = /\| \|/
const MARKUP_AND_BARS = new RegExp(`${MARKUP.source}|\\| ?`, 'g')

/** A hit's snippet, with an answer's Markdown left out wherever it is not what matched. */
export function snippetOf(hit: AnyHit): ReactNode[] {
  const { snippet, highlights } = hit
  const isMarkdown = 'role' in hit && (hit.role === 'assistant' || hit.role === 'summary')
  const signs = ROW_BREAK.test(snippet) ? MARKUP_AND_BARS : MARKUP
  const markup = isMarkdown ? [...snippet.matchAll(signs)] : []
  const hidden = markup.map(({ index, 0: sign }): Utf16Range => [index, index + sign.length])
  return marked(snippet, highlights, hidden)
}

/** `text` with `ranges` marked, and without what `hidden` covers between them. */
export function marked(text: string, ranges: Utf16Range[], hidden: Utf16Range[] = []): ReactNode[] {
  const plain = (from: number, to: number): string => {
    let [shown, at] = ['', from]
    for (const [start, end] of hidden.filter(([start, end]) => end > from && start < to)) {
      shown += text.slice(at, start)
      at = end
    }
    return shown + text.slice(at, to)
  }
  const parts: ReactNode[] = []
  let done = 0
  for (const [start, end] of ranges) {
    parts.push(plain(done, start), <mark key={parts.length}>{text.slice(start, end)}</mark>)
    done = end
  }
  return [...parts, plain(done, text.length)]
}
