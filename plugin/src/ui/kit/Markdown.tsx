/**
 * The host's Markdown, for text that the user has not chosen to open.
 *
 * The host never renders raw HTML, but it does load images from any address, which would tell a
 * third party what is being read. Here an image becomes a link.
 */

import { MarkdownText } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, useMemo } from 'react'
import { splitAfterImages, withoutImages } from './without-images.ts'

const LABELS = {
  en: {
    code: {
      copyLabel: 'Copy',
      copiedLabel: 'Copied',
      toolbarLabels: {
        codeLabel: 'Code block',
        wrapLabel: 'Wrap lines',
        unwrapLabel: 'Do not wrap lines',
      },
    },
    footnotes: 'Footnotes',
  },
  zh: {
    code: {
      copyLabel: '复制',
      copiedLabel: '已复制',
      toolbarLabels: { codeLabel: '代码块', wrapLabel: '自动换行', unwrapLabel: '取消自动换行' },
    },
    footnotes: '脚注',
  },
}

interface Props {
  text: string
  language: string
  /** While text is only added, the host parses just the new part. */
  streaming?: boolean
}

export function Markdown({ text, language, streaming = false }: Props): ReactElement {
  const [head, tail] = splitAfterImages(text)
  const safeHead = useMemo(() => withoutImages(head), [head])
  return (
    <div className="fathom-markdown">
      <MarkdownText
        text={safeHead + tail}
        streaming={streaming}
        labels={language.startsWith('zh') ? LABELS.zh : LABELS.en}
      />
    </div>
  )
}
