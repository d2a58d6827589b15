/** The stored copy of a source, opened at a quoted passage. */

import {
  IconCloseOutlineRegular,
  IconRightUpOutlineRegular,
} from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, useEffect, useLayoutEffect, useRef } from 'react'
import type { PageView } from '../../../../wire/research.ts'
import { fullDate } from '../../../i18n/dates.ts'
import { publishedOn, siteOf } from '../format.ts'
import { Pending } from '../parts/Banner.tsx'
import { Facts, IconButton } from '../parts/controls.tsx'
import { useReply } from '../state/client.ts'
import { useText } from '../text/index.ts'
import { Flags } from './Sources.tsx'

export function StoredPage(props: {
  dir: string
  evidence: string
  onClose(): void
}): ReactElement {
  const { dir, evidence, onClose } = props
  const { t, language } = useText()
  const page = useReply('page', { dir, evidence })
  const [pane, opener] = [useRef<HTMLElement>(null), useRef<Element | null>(null)]
  const source = page.value?.source

  // biome-ignore lint/correctness/useExhaustiveDependencies: each citation hands over the focus.
  useEffect(() => {
    opener.current = document.activeElement
    // The pane has made the text narrower, which may have moved the citation out of sight.
    opener.current?.scrollIntoView({ block: 'nearest' })
    pane.current?.focus({ preventScroll: true })
  }, [evidence])
  const close = (): void => {
    const citation = opener.current
    onClose()
    // In a narrow page the citation is hidden until the pane has gone.
    requestAnimationFrame(() => citation instanceof HTMLElement && citation.focus())
  }

  return (
    <aside
      ref={pane}
      className="fathom-r-stored"
      aria-label={t('storedPage')}
      tabIndex={-1}
      onKeyDown={(event) => {
        if (event.key !== 'Escape') return
        event.stopPropagation()
        close()
      }}
    >
      <header>
        <div className="fathom-r-spread">
          <h3>{source?.title || source?.url || t('storedPage')}</h3>
          <IconButton label={t('close')} onClick={close}>
            <IconCloseOutlineRegular size={14} />
          </IconButton>
        </div>
        {source && (
          <>
            <Facts>
              {source.publisher}
              {source.published &&
                t('publishedOn', { date: publishedOn(source.published, language) })}
              {t('storedOn', { date: fullDate(Date.parse(source.retrieved), language) })}
              {source.kind !== 'page' && t(`source.${source.kind}`)}
              {page.value?.anchor}
            </Facts>
            <div className="fathom-r-row">
              {source.link && (
                <a href={source.link} target="_blank" rel="noopener noreferrer" title={source.link}>
                  <span className="fathom-r-clip">{t('original', { site: siteOf(source) })}</span>
                  <IconRightUpOutlineRegular size={12} />
                </a>
              )}
              <Flags source={source} />
            </div>
          </>
        )}
      </header>
      {page.value ? (
        <Text key={evidence} page={page.value} />
      ) : (
        <Pending reply={page} title={t('cannotOpenPage')} />
      )}
    </aside>
  )
}

function Text({ page }: { page: PageView }): ReactElement {
  const { t } = useText()
  const { text, start, end, cutBefore, cutAfter } = page
  const [pane, passage] = [useRef<HTMLDivElement>(null), useRef<HTMLElement>(null)]
  useLayoutEffect(() => {
    pane.current?.scrollTo(0, (passage.current?.offsetTop ?? 0) - pane.current.clientHeight / 3)
  }, [pane, passage])
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <div ref={pane} className="fathom-r-stored-text" tabIndex={0}>
      {cutBefore && <p role="note">{t('cutBefore')}</p>}
      <div>
        {text.slice(0, start)}
        <mark ref={passage}>{text.slice(start, end)}</mark>
        {text.slice(end)}
      </div>
      {cutAfter && <p role="note">{t('cutAfter')}</p>}
    </div>
  )
}
