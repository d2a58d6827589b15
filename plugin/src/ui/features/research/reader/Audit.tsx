/** The result of proving a run's citations again, which the engine does for each reading. */

import {
  IconShieldOutlineRegular,
  IconWarningOutlineRegular,
} from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactElement, ReactNode } from 'react'
import type { Audit as Result } from '../../../../wire/research.ts'
import { Banner } from '../parts/Banner.tsx'
import { Sentences } from '../parts/controls.tsx'
import { useText } from '../text/index.ts'

function isImpossible({ findings }: Result): boolean {
  return findings.length > 0 && findings.every(({ kind }) => kind === 'notAuditable')
}

export function AuditTag({ audit, onClick }: { audit: Result; onClick(): void }): ReactNode {
  const { t } = useText()
  const passed = audit.findings.length === 0
  // With nothing to prove, a pass would read as praise.
  if (passed && audit.citations === 0) return null
  const failure = isImpossible(audit) ? 'audit.impossible' : 'audit.notPassed'
  const Icon = passed ? IconShieldOutlineRegular : IconWarningOutlineRegular
  return (
    <button type="button" className="fathom-r-filter" data-passed={passed} onClick={onClick}>
      <Icon size={14} />
      {t(passed ? 'audit.passed' : failure)}
    </button>
  )
}

export function Audit({ audit }: { audit: Result }): ReactElement {
  const { t, count } = useText()
  const { findings, citations } = audit
  if (isImpossible(audit)) return <p>{t('audit.impossible.why')}</p>
  if (findings.length === 0) {
    if (citations === 0) return <p>{t('audit.nothing')}</p>
    return <p>{`${count('audit.proved', citations)} ${t('audit.scope')}`}</p>
  }
  const located = findings.map(
    ({ file, line, message }) => `${file}${line ? `:${line}` : ''}: ${message}`,
  )
  return (
    <Banner tone="error" title={count('audit.failed', findings.length)}>
      <Sentences items={located} />
      <p>{t('audit.advice')}</p>
    </Banner>
  )
}
