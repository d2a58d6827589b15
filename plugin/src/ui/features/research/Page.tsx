/** The page's frame: its tabs, and in each the tab's own screen or a run. */

import { type KeyboardEvent, type ReactElement, useId, useRef } from 'react'
import { disconnected } from '../../kit/events.ts'
import { useStore } from '../../kit/store.ts'
import { useKeepFocus } from './focus.ts'
import { History } from './history/History.tsx'
import { Banner, Problem } from './parts/Banner.tsx'
import { Run } from './run/Run.tsx'
import { Settings } from './settings/Settings.tsx'
import { AgentSearch } from './start/AgentSearch.tsx'
import { DeepSearch } from './start/DeepSearch.tsx'
import { useEvents, watchFailure } from './state/live.ts'
import { goTo, route, TABS } from './state/route.ts'
import { useText } from './text/index.ts'

const SCREENS = { deep: DeepSearch, agent: AgentSearch, history: History, settings: Settings }

export function Page({ full = false }: { full?: boolean }): ReactElement {
  const { t } = useText()
  const { tab, runs } = useStore(route)
  const isCutOff = useStore(disconnected)
  const failure = useStore(watchFailure)
  const id = useId()
  const panel = useRef<HTMLDivElement>(null)
  useKeepFocus(panel)
  useEvents()
  const [Screen, run] = [SCREENS[tab], runs[tab]]

  const onKeyDown = (event: KeyboardEvent): void => {
    const at = TABS.indexOf(tab)
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key]
    if (to === undefined || event.altKey || event.metaKey) return
    event.preventDefault()
    const next = TABS.at(to % TABS.length)
    route.update({ tab: next })
    document.getElementById(id + next)?.focus()
  }

  return (
    <section className="fathom-r fathom-r-page" data-full={full} aria-label={t('research')}>
      <header className="fathom-r-head">
        {full && <h1>{t('research')}</h1>}
        <div role="tablist" aria-label={t('research')} onKeyDown={onKeyDown}>
          {TABS.map((name) => (
            <button
              key={name}
              type="button"
              role="tab"
              id={id + name}
              aria-selected={name === tab}
              aria-controls={`${id}panel`}
              tabIndex={name === tab ? 0 : -1}
              onClick={() => (name === tab ? goTo(undefined) : route.update({ tab: name }))}
            >
              {t(`tab.${name}`)}
            </button>
          ))}
        </div>
      </header>
      {isCutOff && <Banner tone="warning">{t('disconnected')}</Banner>}
      {!isCutOff && failure && <Problem title={t('notLive')} error={failure} />}
      <div
        ref={panel}
        tabIndex={-1}
        id={`${id}panel`}
        role="tabpanel"
        aria-labelledby={id + tab}
        className="fathom-r-panel"
      >
        {run ? (
          <Run key={run.dir} open={run} />
        ) : (
          <div key={tab} className="fathom-r-scroll">
            <div className="fathom-r-column">
              <Screen />
            </div>
          </div>
        )}
      </div>
    </section>
  )
}
