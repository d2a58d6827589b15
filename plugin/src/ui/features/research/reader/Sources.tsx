/** The table of what a report cites. */

import { Tag } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, useMemo } from 'react'
import type { ReportView, SourceView } from '../../../../wire/research.ts'
import { publishedOn, siteOf } from '../format.ts'
import { Facts } from '../parts/controls.tsx'
import { useText } from '../text/index.ts'
import { Citation } from './Body.tsx'
import { Citations } from './Citations.tsx'

export function Sources(props: {
  report: ReportView
  onOpen(evidence: string): void
}): ReactElement {
  const { report, onOpen } = props
  const { t } = useText()
  const rows = useMemo(
    () => report.sources.map((source) => <Row key={source.citations[0]} source={source} />),
    [report],
  )
  return (
    <Citations report={report} onOpen={onOpen}>
      <table className="fathom-r-sources">
        <thead>
          <tr>
            <th>{t('source')}</th>
            <th>{t('grade')}</th>
            <th>{t('citedAs')}</th>
          </tr>
        </thead>
        <tbody>{rows}</tbody>
      </table>
    </Citations>
  )
}

function Row({ source }: { source: SourceView }): ReactElement {
  const { t, language } = useText()
  const { link, work, kind, publisher, published, sameWorkAs, samePublisherAs } = source
  const title = source.title || source.url
  return (
    <tr>
      <td>
        {link ? (
          <a href={link} target="_blank" rel="noopener noreferrer">
            {title}
          </a>
        ) : (
          title
        )}{' '}
        <Flags source={source} />
        <Facts>
          {publisher}
          {siteOf(source)}
          {work.authors.length > 1 ? t('etAl', { name: work.authors[0] ?? '' }) : work.authors[0]}
          {work.venue}
          {published ? publishedOn(published, language) : work.year?.toString()}
          {kind !== 'page' && t(`source.${kind}`)}
          {sameWorkAs !== null
            ? t('sameWork', { n: sameWorkAs })
            : !!samePublisherAs && t('samePublisher', { n: samePublisherAs })}
        </Facts>
      </td>
      <td>{t(`grade.${source.quality}`)}</td>
      <td>
        {source.citations.map((number) => (
          <Citation key={number} number={number} />
        ))}
      </td>
    </tr>
  )
}

/** Whether a source speaks for itself, and what a journal has said against it. */
export function Flags({ source: { work, firstHand } }: { source: SourceView }): ReactElement {
  const { t } = useText()
  return (
    <>
      {firstHand && <Tag tone="info">{t('firstHand')}</Tag>}
      {work.retracted && <Tag tone="danger">{t('retracted')}</Tag>}
      {work.concern && <Tag tone="warning">{t('concern')}</Tag>}
    </>
  )
}
