/**
 * The host's Markdown, for text that the user has not chosen to open.
 *
 * The host never renders raw HTML, but it does load images from any address, which would tell a
 * third party what is being read. Here an image becomes a link.
 */

import { MarkdownText } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, useMemo } from 'react'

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

/** Fenced or inline code, which stays as it is; an inline image; any other `![`. */
const CODE_OR_IMAGE =
  /(^ *(`{3,}|~{3,})[^`\n]*\n[\s\S]*?(?:^ *\2|(?![\s\S]))|`[^`\n]+`)|!+(\[[^[\]]*\]\()|!\[/gm

interface Props {
  text: string
  language: string
  /** While text is only added, the host parses just the new part. */
  streaming?: boolean
}

export function Markdown({ text, language, streaming = false }: Props): ReactElement {
  const withoutImages = useMemo(
    // A word joiner, which is invisible, keeps `!` and `[` from opening an image.
    () => text.replace(CODE_OR_IMAGE, (_all, code, _fence, link) => code ?? link ?? '!\u2060['),
    [text],
  )
  return (
    <div className="fathom-markdown">
      <MarkdownText
        text={withoutImages}
        streaming={streaming}
        labels={language.startsWith('zh') ? LABELS.zh : LABELS.en}
      />
    </div>
  )
}
