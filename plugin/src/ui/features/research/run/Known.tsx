/** What a run began with: earlier runs on its topic, and passages of past conversations. */

import type { ReactNode } from 'react'
import type { KnownBefore } from '../../../../wire/research.ts'
import { shortDate } from '../../../i18n/dates.ts'
import { useHost } from '../host.ts'
import { Facts, Sentences } from '../parts/controls.tsx'
import { useText } from '../text/index.ts'
import { Stage } from './Round.tsx'

export function Known({ known: { runs, conversations } }: { known: KnownBefore }): ReactNode {
  const { t, count, language } = useText()
  const { openRun } = useHost()
  if (runs.length + conversations.length === 0) return null
  return (
    <Stage title={t('known')} state="done">
      {runs.map(({ dir, title, createdAt, findings, fresh, stale }) => (
        <div key={dir} className="fathom-r-findings">
          <button type="button" className="fathom-r-link" onClick={() => openRun({ dir })}>
            {title}
          </button>
          <Facts>
            {shortDate(createdAt, language)}
            {fresh > 0 && count('known.fresh', fresh)}
            {stale > 0 && t('known.stale', { n: stale })}
          </Facts>
          <Sentences items={findings} />
        </div>
      ))}
      {conversations.length > 0 && (
        <div className="fathom-r-findings">
          <h4>{t('known.conversations')}</h4>
          <div className="fathom-r-account">
            <Sentences items={conversations.map(({ text }) => text)} />
          </div>
        </div>
      )}
    </Stage>
  )
}
