/** The picture of a run: its budget, its stages from the plan to the audit, and a box to steer. */

import { type ReactElement, type ReactNode, useState } from 'react'
import type { RunCard, RunState, RunView, StepName } from '../../../../wire/research.ts'
import { compact, duration } from '../format.ts'
import { Banner, Problem } from '../parts/Banner.tsx'
import { Causes } from '../parts/Causes.tsx'
import { Composer } from '../parts/Composer.tsx'
import { Sentences } from '../parts/controls.tsx'
import { research, useAction } from '../state/client.ts'
import { useElapsed } from '../state/live.ts'
import { useText } from '../text/index.ts'
import { Clarify, Plan } from './Asking.tsx'
import { Known } from './Known.tsx'
import { type Links, ReportLink, Round, Stage } from './Round.tsx'

const PLANNING: StepName[] = ['recall', 'clarify', 'ask', 'plan', 'approve']
/** Characters of a title that are not cut short above. */
const FITS_THE_BAR = 40

export function Progress({ view, ...links }: { view: RunView } & Links): ReactElement {
  const { t, count } = useText()
  const { card, state } = view
  const { brief, rounds, failedPages, unreadFiles } = state
  const isRunning = card.status === 'running'
  const isQuick = card.kind === 'agent_search'
  const doing = isRunning && card.step ? t(`step.${card.step}`) : undefined
  const isPlanning = rounds.length === 0 && (!card.step || PLANNING.includes(card.step))
  const isClosing = state.stop !== null && rounds.at(-1)?.report != null
  const left = state.stop ? 0 : state.roundCap - rounds.length
  const under = (isCurrent: boolean, isDone: boolean) => ({
    state:
      isCurrent && isRunning
        ? ('ongoing' as const)
        : isDone
          ? ('done' as const)
          : ('idle' as const),
    note: isCurrent ? doing : undefined,
  })

  return (
    <div className="fathom-r-progress">
      <div className="fathom-r-scroll">
        <div className="fathom-r-column">
          {brief.notice && <Banner tone="info">{brief.notice}</Banner>}
          {(brief.topic !== card.title ||
            brief.topic.length > FITS_THE_BAR ||
            brief.purpose ||
            state.claim) && (
            <dl className="fathom-r-brief">
              <Entry name={t('topic')}>{brief.topic}</Entry>
              {brief.purpose && <Entry name={t('purpose')}>{brief.purpose}</Entry>}
              {state.claim && <Entry name={t('claim')}>{state.claim}</Entry>}
            </dl>
          )}
          <Budget card={card} state={state} />
          {unreadFiles.length > 0 && (
            <Banner tone="warning" title={count('unreadFiles', unreadFiles.length)}>
              <Causes items={unreadFiles.map(({ path, ...file }) => ({ ...file, title: path }))} />
            </Banner>
          )}
          {state.warnings.length > 0 && (
            <Banner tone="warning">
              <Sentences items={state.warnings} />
            </Banner>
          )}
          <ol className="fathom-r-stages">
            <Known known={state.known} />
            {!isQuick && (
              <Stage title={t('plan')} {...under(isPlanning, !isPlanning)}>
                <Planning view={view} />
              </Stage>
            )}
            {rounds.map((round, at) => {
              const isCurrent = at === rounds.length - 1 && !isClosing
              return (
                <Stage
                  key={round.assignments[0]?.step.round ?? 0}
                  title={isQuick ? t('tab.agent') : t('round', { n: at + 1 })}
                  {...under(isCurrent, round.report !== null)}
                >
                  <Round
                    round={round}
                    failed={failedPages.filter((page) => page.round === at + 1)}
                    live={isRunning}
                    past={isRunning && at < rounds.length - 1}
                    {...links}
                  />
                </Stage>
              )
            })}
            {left > 0 && !isQuick && (
              <Stage
                title={count(brief.kind === 'deep_research' ? 'roundsUpTo' : 'roundsToCome', left)}
                state="idle"
              />
            )}
            {!isQuick && (
              <Stage
                title={t(brief.synthesize ? 'finalReport' : 'audit')}
                {...under(isClosing, card.status === 'finished')}
              >
                {state.stop && <p className="fathom-r-hint">{t(`stop.${state.stop}`)}</p>}
                {state.audit && (
                  <p className="fathom-r-hint">
                    {state.audit.findings.length > 0
                      ? count('audit.failed', state.audit.findings.length)
                      : state.audit.citations === 0
                        ? t('audit.nothing')
                        : count('audit.proved', state.audit.citations)}
                  </p>
                )}
                {state.report && <ReportLink report={state.report} onReport={links.onReport} />}
              </Stage>
            )}
          </ol>
          {state.notes.length > 0 && (
            <section className="fathom-r-group" aria-label={t('yourNotes')}>
              <h3>{t('yourNotes')}</h3>
              <Sentences items={state.notes} />
            </section>
          )}
        </div>
      </div>
      {isRunning && !isQuick && !card.asking && <Steer dir={card.dir} />}
    </div>
  )
}

function Entry({ name, children }: { name: string; children: ReactNode }): ReactElement {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  )
}

function Planning({ view: { card, state } }: { view: RunView }): ReactElement {
  const { t } = useText()
  const asking = card.status === 'running' ? state.asking : []
  const isPlan = asking.some(({ approve }) => approve)
  if (asking.length > 0 && !isPlan) return <Clarify dir={card.dir} state={state} />
  return (
    <>
      {state.clarifications.length > 0 && (
        <dl className="fathom-r-answers">
          {state.clarifications.map(({ question, answer, assumption }) => (
            <Entry key={question} name={question}>
              {answer ?? t('assumed', { assumption })}
            </Entry>
          ))}
        </dl>
      )}
      {isPlan && <Plan key={state.steps.length} dir={card.dir} state={state} />}
    </>
  )
}

function Budget({ card, state }: { card: RunCard; state: RunState }): ReactElement {
  const { t, language } = useText()
  const elapsed = useElapsed(card)
  const calls = state.rounds
    .flatMap((round) => round.assignments)
    .reduce((sum, { calls }) => sum + calls, 0)
  // Neither the time before a resume nor waits for the user count against the time limit.
  const allowed = card.status === 'running' ? (state.limits?.ms ?? null) : null
  const left = (card.msLimit ?? 0) - (card.asking ? state.ms : elapsed)
  const spent = allowed === null ? elapsed : Math.max(0, allowed - left)
  const meter = (name: string, used: number, limit: number | null, show: (n: number) => string) => (
    <Entry name={name}>
      {show(used)}
      {limit !== null && <small> / {show(limit)}</small>}
      {limit !== null && <progress aria-label={name} value={used} max={limit} />}
    </Entry>
  )
  return (
    <dl className="fathom-r-budget">
      {meter(t('evidence'), card.evidence, null, String)}
      {meter(t('calls'), calls, null, String)}
      {meter(t('tokens'), card.tokens, card.tokenLimit, (n) => compact(n, language))}
      {meter(t('time'), spent, allowed, duration)}
    </dl>
  )
}

function Steer({ dir }: { dir: string }): ReactElement {
  const { t } = useText()
  const [note, setNote] = useState('')
  const [sent, setSent] = useState<string>()
  const sending = useAction()
  const send = async (): Promise<void> => {
    await research('steer', { dir, note })
    setSent(note)
    setNote((now) => (now === note ? '' : now))
  }
  return (
    <div className="fathom-r-column fathom-r-steer">
      <Problem title={t('steer.failed')} error={sending.error} />
      <p className="fathom-r-hint fathom-r-clip" role="status">
        {sent && t('steer.sent', { note: sent })}
      </p>
      <Composer
        label={t('steer')}
        placeholder={t('steer.placeholder')}
        sendLabel={t('steer.send')}
        value={note}
        busy={sending.busy}
        onChange={setNote}
        onSend={() => sending.run(send)}
      />
    </div>
  )
}
