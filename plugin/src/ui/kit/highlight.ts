/** Marks words in rendered text with the CSS Custom Highlight API, which leaves the DOM alone. */

import type { Hit } from '../../wire/search.ts'
import type { Dispose } from '../dsh/types.ts'

export type HighlightName = 'fathom-preview' | 'fathom-chat' | 'fathom-tree' | 'fathom-report'

/** More marks than this help nobody, and slow down painting. */
const MAX_RANGES = 500
/** How much on each side of a word tells it from the same word elsewhere. */
const CONTEXT_CHARS = 80
/** No word goes on from one of these into the next. */
const BLOCKS = 'p, li, td, th, div, h1, h2, h3, h4, h5, h6'

type Span = [start: number, end: number]
type Shown = Pick<Hit, 'snippet' | 'highlights' | 'words'>

/**
 * Marks `words` under `root`, and again whenever it changes, as when code gets its colours. Of more
 * words than can be marked, those around `hit`'s passage are.
 */
export function highlight(
  name: HighlightName,
  root: Element,
  words: string[],
  hit?: Shown,
): Dispose {
  if (!('highlights' in CSS)) return () => {}
  const mark = (): unknown =>
    CSS.highlights.set(name, new Highlight(...findWords(root, words, hit)))
  const changes = new MutationObserver(mark)
  changes.observe(root, { childList: true, characterData: true, subtree: true })
  mark()
  return () => {
    changes.disconnect()
    CSS.highlights.delete(name)
  }
}

/** Where `words` stand under `root`, in document order. A word may span elements. */
export function findWords(root: Element, words: string[], hit?: Shown): Range[] {
  const { text, rangeOf } = flatten(root)
  const spans = words.flatMap((word) => occurrences(text, word)).sort((a, b) => a[0] - b[0])
  const [from = 0] = (hit && spans.length > MAX_RANGES && passages(text, hit)[0]) || []
  const first = Math.max(spans.findIndex(([start]) => start >= from) - MAX_RANGES / 2, 0)
  return spans.slice(first, first + MAX_RANGES).flatMap(rangeOf)
}

/** Scrolls each wide table or block of code between `word` and `root` until the word shows. */
export function scrollSideways(word: Range, root: Element): void {
  for (let box = word.startContainer.parentElement; box && box !== root; box = box.parentElement) {
    const [{ left, right }, frame] = [word.getBoundingClientRect(), box.getBoundingClientRect()]
    if (left >= frame.left && right <= frame.right) continue
    // The page may be zoomed by a transform, and a scroll is not.
    box.scrollLeft += (((left + right) / 2 - frame.left) / frame.width - 0.5) * box.offsetWidth
  }
}

/** The places under `root` that may be the match that the hit's row showed, the likeliest first. */
export function findPassage(root: Element, hit: Shown): Range[] {
  const { text, rangeOf } = flatten(root)
  return passages(text, hit).slice(0, MAX_RANGES).flatMap(rangeOf)
}

/** The same in a text: the occurrences of the first marked word, by how much around them agrees. */
export function passages(text: string, { snippet, highlights, words }: Shown): Span[] {
  const [start, end] = highlights[0] ?? [0, 0]
  // Markup and line ends differ between the snippet and the page.
  const letters = (part: string): string[] => part.match(/[\p{L}\p{N}]/gu) ?? []
  const around = (whole: string, [from, to]: Span): string[][] => [
    letters(whole.slice(Math.max(from - CONTEXT_CHARS, 0), from)).reverse(),
    letters(whole.slice(to, to + CONTEXT_CHARS)),
  ]
  const wanted = around(snippet, [start, end])
  const agreement = (span: Span): number =>
    around(text, span).reduce((sum, own, side) => {
      const differs = own.findIndex((letter, at) => letter !== wanted[side]?.[at])
      return sum + (differs < 0 ? own.length : differs)
    }, 0)
  const spans = occurrences(text, snippet.slice(start, end))
  if (spans.length === 0) return words.flatMap((word) => occurrences(text, word))
  const scored = spans.map((span) => ({ span, score: agreement(span) }))
  return scored.sort((a, b) => b.score - a.score).map(({ span }) => span)
}

/** The text under `root`, and the way back from a span of it. */
function flatten(root: Element): { text: string; rangeOf(span: Span): Range[] } {
  const pieces: { node: Node; start: number }[] = []
  let text = ''
  let block: Element | null | undefined
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const own = node.parentElement?.closest(BLOCKS)
    if (own !== block) text += '\n'
    block = own
    pieces.push({ node, start: text.length })
    text += node.nodeValue
  }
  const rangeOf = ([start, end]: Span): Range[] => {
    const first = pieces.findLast((piece) => piece.start <= start)
    const last = pieces.findLast((piece) => piece.start < end)
    if (!first || !last) return []
    const range = new Range()
    range.setStart(first.node, start - first.start)
    range.setEnd(last.node, end - last.start)
    return [range]
  }
  return { text, rangeOf }
}

/** Where `word` starts a word; if it never does, wherever it occurs. */
function occurrences(text: string, word: string): Span[] {
  const all: Span[] = []
  for (let at = text.indexOf(word); word && at >= 0; at = text.indexOf(word, at + word.length)) {
    all.push([at, at + word.length])
  }
  const leading = all.filter(([at]) => !/^[A-Za-z][a-z]$/.test(text.slice(at - 1, at + 1)))
  return leading.length > 0 ? leading : all
}
