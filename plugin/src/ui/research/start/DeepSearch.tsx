/** Where a deep search or a deep research is started. */

import { Checkbox } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, useState } from 'react'
import type { RunRequest } from '../../../wire/research.ts'
import { useStore } from '../../store.ts'
import { research, useAction } from '../client.ts'
import { lines } from '../format.ts'
import { Recent } from '../history/History.tsx'
import { useSettings } from '../host.ts'
import { Problem } from '../parts/Banner.tsx'
import { Composer } from '../parts/Composer.tsx'
import { Chip, Disclosure, Select } from '../parts/controls.tsx'
import { draft, goTo } from '../place.ts'
import { useText } from '../text/index.ts'
import { FromAnswer } from './FromAnswer.tsx'
import { MethodNotes } from './MethodNotes.tsx'
import './start.css'

const ROUNDS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
const DEPTHS = [1, 2, 3] as const
const DETAILS = ['purpose', 'questions', 'references'] as const

export function DeepSearch(): ReactElement {
  const { t, count } = useText()
  const settings = useSettings()
  const form = useStore(draft)
  const { adaptive, clarify = adaptive, planReview = adaptive } = form
  const rounds = form.rounds ?? settings?.deepsearchRounds ?? 1
  const [detailed, setDetailed] = useState(form.review || DETAILS.some((name) => form[name]))
  const starting = useAction()

  const start = async (): Promise<void> => {
    const { topic, purpose, depth, review, useContext, from } = form
    const request: RunRequest = {
      ...(adaptive ? { kind: 'deep_research', depth } : { kind: 'deepsearch', rounds }),
      ...{ topic, purpose, clarify, planReview, review, useContext },
      ...(from && { context: { sessionId: from.sessionId, turn: from.turn } }),
      questions: lines(form.questions),
      referencePaths: lines(form.references),
    }
    const { card } = await research('start', request)
    draft.update({ topic: '', purpose: '', questions: '', references: '', from: undefined })
    goTo({ dir: card.dir }, 'deep')
  }

  return (
    <>
      <div className="fathom-r-hero">
        <h2>{t('deep.title')}</h2>
        <p>{t('deep.intro')}</p>
      </div>
      <FromAnswer />
      <Composer
        label={t('topic')}
        placeholder={t('deep.placeholder')}
        sendLabel={t('deep.start')}
        value={form.topic}
        busy={starting.busy}
        onChange={(topic) => draft.update({ topic })}
        onSend={() => starting.run(start)}
      >
        <Select
          name={t('mode')}
          value={adaptive ? 'adaptive' : 'fixed'}
          options={[
            { id: 'fixed', label: t('mode.fixed') },
            { id: 'adaptive', label: t('mode.adaptive') },
          ]}
          onChange={(mode) => draft.update({ adaptive: mode === 'adaptive' })}
        />
        {adaptive ? (
          <Select
            name={t('depth')}
            value={`${form.depth}`}
            options={DEPTHS.map((depth) => ({ id: `${depth}`, label: t(`depth.${depth}`) }))}
            onChange={(depth) => draft.update({ depth: Number(depth) })}
          />
        ) : (
          <Select
            name={t('roundCount')}
            value={`${rounds}`}
            options={ROUNDS.map((n) => ({ id: `${n}`, label: count('rounds', n) }))}
            onChange={(n) => draft.update({ rounds: Number(n) })}
          />
        )}
        <Chip aria-pressed={clarify} onClick={() => draft.update({ clarify: !clarify })}>
          {t('clarify')}
        </Chip>
        <Chip aria-pressed={planReview} onClick={() => draft.update({ planReview: !planReview })}>
          {t('planReview')}
        </Chip>
      </Composer>
      <div className="fathom-r-under">
        <Disclosure open={detailed} onToggle={setDetailed}>
          {t('details')}
        </Disclosure>
        <span>{t(adaptive ? 'mode.adaptiveHint' : 'mode.fixedHint')}</span>
      </div>
      <Problem title={t('cannotStart')} error={starting.error} />
      {detailed && <Details />}
      <Recent kinds={['deepsearch', 'deep_research']} />
      <MethodNotes />
    </>
  )
}

function Details(): ReactElement {
  const { t, count } = useText()
  const { referenceEnabled = true, referencePaths = '' } = useSettings() ?? {}
  const form = useStore(draft)
  const saved = lines(referencePaths).length
  return (
    <div className="fathom-r-details">
      {DETAILS.map((name) => (
        <label key={name}>
          {t(name)}
          <textarea
            className="fathom-r-input"
            rows={name === 'purpose' ? 1 : 2}
            placeholder={t(`${name}.placeholder`)}
            spellCheck={name !== 'references'}
            value={form[name]}
            onChange={({ target }) => draft.update({ [name]: target.value })}
          />
        </label>
      ))}
      {!referenceEnabled && <p className="fathom-r-hint">{t('references.off')}</p>}
      {referenceEnabled && saved > 0 && (
        <Checkbox
          label={count('references.saved', saved)}
          checked={form.useContext}
          onChange={(useContext) => draft.update({ useContext })}
        />
      )}
      <Checkbox
        label={t('withReview')}
        checked={form.review}
        onChange={(review) => draft.update({ review })}
      />
    </div>
  )
}
