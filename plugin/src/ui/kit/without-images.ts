/** Rewrites Markdown so that it has no images. It uses the same parser as the host. */

import { fromMarkdown } from 'mdast-util-from-markdown'
import { gfmFromMarkdown } from 'mdast-util-gfm'
import { gfm } from 'micromark-extension-gfm'
import { visit } from 'unist-util-visit'

/** Invisible. Between `!` and `[`, it keeps them from opening an image. */
const WORD_JOINER = '\u2060'
const GFM = { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }

/**
 * Splits `text` at the first blank line after its last `![`. Only the head needs
 * {@link withoutImages}, and it seldom changes while an answer streams.
 */
export function splitAfterImages(text: string): [head: string, tail: string] {
  const last = text.lastIndexOf('![')
  if (last < 0) return ['', text]
  const end = text.indexOf('\n\n', last)
  return end < 0 ? [text, ''] : [text.slice(0, end), text.slice(end)]
}

/**
 * Turns each image into a link, and leaves code as it is. Any other `![` is broken up too, because
 * later text could make an image of it.
 */
export function withoutImages(markdown: string): string {
  if (!markdown.includes('![')) return markdown
  // The parser's offsets do not count a byte order mark.
  const text = markdown.replace(/^\uFEFF+/, '')
  const imageStarts = new Set<number>()
  const isCode = new Uint8Array(text.length)
  visit(fromMarkdown(text, GFM), ({ type, position }) => {
    const [start, end] = [position?.start.offset ?? 0, position?.end.offset ?? 0]
    if (type === 'code' || type === 'inlineCode') isCode.fill(1, start, end)
    if (type === 'image' || type === 'imageReference') imageStarts.add(start)
  })
  return text.replace(/!(?=\[)/g, (mark, at: number) => {
    if (isCode[at]) return mark
    return imageStarts.has(at) ? WORD_JOINER : mark + WORD_JOINER
  })
}
