/** Marks words in rendered text with the CSS Custom Highlight API, which leaves the DOM alone. */

import type { Dispose } from '../dsh/types.ts'

export type HighlightName = 'fathom-preview' | 'fathom-chat' | 'fathom-tree' | 'fathom-report'

/** More marks than this help nobody, and slow down painting. */
const MAX_RANGES = 500

/** Marks `words` under `root`, and again whenever it changes, as when code gets its colours. */
export function highlight(name: HighlightName, root: Element, words: string[]): Dispose {
  if (!('highlights' in CSS)) return () => {}
  const mark = (): unknown => CSS.highlights.set(name, new Highlight(...findWords(root, words)))
  const changes = new MutationObserver(mark)
  changes.observe(root, { childList: true, characterData: true, subtree: true })
  mark()
  return () => {
    changes.disconnect()
    CSS.highlights.delete(name)
  }
}

/** Where `words` stand under `root`, in document order. A word may span elements. */
export function findWords(root: Element, words: string[]): Range[] {
  const pieces: { node: Node; start: number }[] = []
  let text = ''
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    pieces.push({ node, start: text.length })
    text += node.nodeValue
  }
  const spans = words.flatMap((word) => occurrences(text, word)).sort((a, b) => a[0] - b[0])
  return spans.slice(0, MAX_RANGES).flatMap(([start, end]) => {
    const first = pieces.findLast((piece) => piece.start <= start)
    const last = pieces.findLast((piece) => piece.start < end)
    if (!first || !last) return []
    const range = new Range()
    range.setStart(first.node, start - first.start)
    range.setEnd(last.node, end - last.start)
    return [range]
  })
}

/** Where `word` starts a word; if it never does, wherever it occurs. */
function occurrences(text: string, word: string): [start: number, end: number][] {
  const all: [number, number][] = []
  for (let at = text.indexOf(word); word && at >= 0; at = text.indexOf(word, at + word.length)) {
    all.push([at, at + word.length])
  }
  const leading = all.filter(([at]) => !/^[A-Za-z][a-z]$/.test(text.slice(at - 1, at + 1)))
  return leading.length > 0 ? leading : all
}
