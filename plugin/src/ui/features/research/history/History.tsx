/** The list of runs, whatever started them. */

import { Button, IconClockOutlineRegular } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, type ReactNode, useRef, useState } from 'react'
import type { RunKind } from '../../../../wire/research.ts'
import { Banner, Pending } from '../parts/Banner.tsx'
import { Filter, Sentences } from '../parts/controls.tsx'
import { useHistory } from '../state/live.ts'
import { goTo } from '../state/route.ts'
import { useText } from '../text/index.ts'
import { Card } from './Card.tsx'

const FILTERS = [
  { label: 'all', kinds: undefined },
  { label: 'tab.deep', kinds: ['deepsearch', 'deep_research'] as RunKind[] },
  { label: 'tab.agent', kinds: ['agent_search'] as RunKind[] },
] as const
/** How many more runs each press of the button shows. */
const MORE = 50
const RECENT = 3

export function History(): ReactElement {
  const { t } = useText()
  const [chosen, choose] = useState<(typeof FILTERS)[number]>(FILTERS[0])
  return (
    <>
      <div className="fathom-r-row">
        {FILTERS.map((filter) => (
          <Filter key={filter.label} on={filter === chosen} onClick={() => choose(filter)}>
            {t(filter.label)}
          </Filter>
        ))}
      </div>
      <List key={chosen.label} kinds={chosen.kinds} />
    </>
  )
}

function List({ kinds }: { kinds: RunKind[] | undefined }): ReactElement {
  const { t, count } = useText()
  const [limit, setLimit] = useState<number>()
  const history = useHistory({ kinds, limit })
  // The list stays while a longer one is fetched, and with it the place scrolled to.
  const shown = useRef(history.value)
  shown.current = history.value ?? shown.current
  if (!shown.current || history.error) return <Pending reply={history} title={t('cannotList')} />

  const { runs, total, unreadable } = shown.current
  return (
    <>
      {unreadable.length > 0 && (
        <Banner tone="warning" title={count('unreadable', unreadable.length)}>
          <Sentences items={unreadable} />
        </Banner>
      )}
      {runs.map((card) => (
        <Card key={card.dir} card={card} />
      ))}
      {runs.length === 0 && (
        <div className="fathom-r-empty">
          <IconClockOutlineRegular size={24} />
          <p>{t('history.empty')}</p>
          <Button
            variant="outline"
            onClick={() => goTo(undefined, kinds?.includes('agent_search') ? 'agent' : 'deep')}
          >
            {t('history.start')}
          </Button>
        </div>
      )}
      {total > runs.length && (
        <div className="fathom-r-spread">
          <span className="fathom-r-hint">{count('history.older', total - runs.length)}</span>
          <Button variant="outline" size="sm" onClick={() => setLimit(runs.length + MORE)}>
            {t('history.more')}
          </Button>
        </div>
      )}
    </>
  )
}

/** The last few runs, under the box that starts them. */
export function Recent({ kinds }: { kinds: RunKind[] }): ReactNode {
  const { t } = useText()
  const runs = useHistory({ kinds, limit: RECENT }).value?.runs ?? []
  if (runs.length === 0) return null
  return (
    <section className="fathom-r-group" aria-label={t('recent')}>
      <h3>{t('recent')}</h3>
      {runs.map((card) => (
        <Card key={card.dir} card={card} />
      ))}
    </section>
  )
}
