/** The listed passages of a research run, in full. */

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, useEffect, useRef } from 'react'
import type { RunHit } from '../../../../wire/search.ts'
import { fullDate } from '../../../i18n/dates.ts'
import type { Found } from '../state/model.ts'
import { keyOf, type PassageChoice } from '../state/rows.ts'
import { useText } from '../text.ts'
import { CopyButton } from './Message.tsx'
import { markUntil } from './marks.ts'

interface Props {
  choice: PassageChoice
  found: Found
  isTyping: boolean
  onOpen(choice: PassageChoice): void
}

export function RunPreview({
  choice,
  found: { superseded },
  isTyping,
  onOpen,
}: Props): ReactElement {
  const { t, language } = useText()
  const { run, hit: selected } = choice
  const scroller = useRef<HTMLDivElement>(null)

  useEffect(() => {
    const passage = selected && scroller.current?.querySelector('[aria-current=true]')
    passage?.scrollIntoView({ block: 'nearest' })
  }, [selected])
  useEffect(() => {
    if (isTyping || !scroller.current) return
    const words = [...new Set(run.hits.flatMap((hit) => hit.words))]
    return markUntil(superseded, scroller.current, words)
  }, [run, isTyping, superseded])

  const workspaceName = ({ file, url }: RunHit): string | null => {
    if (!file) return url
    const round = Number.parseInt(file, 10)
    return round ? t('round', { n: round }) : t('finalReport')
  }
  return (
    <section className="fathom-preview" aria-label={t('preview')}>
      <header>
        <div>
          <h3>{run.title}</h3>
          <p>{`${t('research')} · ${fullDate(run.createdAt, language)}`}</p>
        </div>
        <Button size="sm" variant="outline" onClick={() => onOpen(choice)}>
          {t('open')}
        </Button>
      </header>
      {run.notice && <p className="fathom-restore-hint">{run.notice}</p>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: so that it can be scrolled by keyboard. */}
      <div ref={scroller} className="fathom-messages" tabIndex={0}>
        {run.hits.map((hit) => (
          <article
            key={keyOf(hit)}
            className="fathom-message"
            data-part={hit.part}
            aria-label={t(`part.${hit.part}`)}
            aria-current={hit === selected}
          >
            <div className="fathom-byline">
              <b>{t(`part.${hit.part}`)}</b>
              <span className="fathom-origin">{workspaceName(hit)}</span>
              <CopyButton text={hit.text} />
            </div>
            <div className="fathom-plain">{hit.text}</div>
            {hit.part === 'quote' && <p className="fathom-footnote">{hit.source}</p>}
            {hit.unverified && (
              <p className="fathom-footnote fathom-warning">{t('unverifiedHint')}</p>
            )}
          </article>
        ))}
      </div>
    </section>
  )
}
