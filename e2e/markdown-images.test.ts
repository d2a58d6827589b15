/** The rewriting that keeps the host's Markdown from loading images. It needs no host. */

import { fromMarkdown } from 'mdast-util-from-markdown'
import { gfmFromMarkdown } from 'mdast-util-gfm'
import { gfm } from 'micromark-extension-gfm'
import { expect, test } from 'vitest'
import { splitAfterImages, withoutImages } from '../plugin/src/ui/kit/without-images.ts'

function rewrite(text: string): string {
  const [head, tail] = splitAfterImages(text)
  return withoutImages(head) + tail
}

function tree(text: string): string {
  const options = { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }
  return JSON.stringify(fromMarkdown(text, options))
}

test.each([
  '![a](u) !![b](u)',
  '![a][c] ![c][] ![c]\n\n[c]: u',
  '![a ![b](u) [c]](u)',
  '[![a](u)](v)',
  '![a\nb](<u> "title")',
  '\\`![a](u)\\`',
  '``a`b``![a](u)`',
  '> ```\n\n![a](u)',
  '| a | b |\n|-|-|\n| ` | ![a](u) ` |',
  'a[^n]\n\n[^n]: b\n\n    ![a](u)',
  '\uFEFF`a`![a](u)',
])('leaves no image in %j, or in any start of it', (text) => {
  expect(tree(text)).toContain('"type":"image')
  for (let end = 1; end <= text.length; end++) {
    expect(tree(rewrite(text.slice(0, end)))).not.toContain('"type":"image')
  }
})

test('turns an image into a link', () => {
  expect(tree(rewrite('![chart](u)'))).toContain('"type":"link"')
})

test.each([
  '`vec![1](2)`',
  '`` ` vec![1] ``',
  '`a\nvec![1]`',
  '    vec![1](2)',
  '> ```\n> vec![1](2)\n> ```',
  '- ~~~\n  vec![1](2)\n\n  more\n  ~~~',
  '```rust\nvec![1](2)',
])('leaves the code in %j as it is', (text) => {
  expect(rewrite(text)).toBe(text)
})
