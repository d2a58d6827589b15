/** How a run stands, as a dot, a tag and a few words. */

import { StateDot, Tag } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactElement } from 'react'
import type { RunCard } from '../../../../wire/research.ts'
import { useText } from '../text/index.ts'

const LOOKS = {
  running: { dot: 'ongoing', tone: 'info' },
  asking: { dot: 'warning', tone: 'warning' },
  finished: { dot: 'done', tone: 'success' },
  failed: { dot: 'error', tone: 'danger' },
  aborted: { dot: 'idle', tone: 'neutral' },
  interrupted: { dot: 'warning', tone: 'warning' },
} as const

function displayStatus({ status, asking }: RunCard): keyof typeof LOOKS {
  return status === 'running' && asking ? 'asking' : status
}

export function StatusDot({ card }: { card: RunCard }): ReactElement {
  return (
    <span className="fathom-r-dot">
      <StateDot state={LOOKS[displayStatus(card)].dot} />
    </span>
  )
}

export function Status({ card }: { card: RunCard }): ReactElement {
  const { t } = useText()
  return <Tag tone={LOOKS[displayStatus(card)].tone}>{t(`status.${displayStatus(card)}`)}</Tag>
}

/** What a running run is doing, such as "Round 2 of 3: verifying claims". */
export function useActivity({ step, round, roundCap }: RunCard): string {
  const { t } = useText()
  const doing = t(step ? `step.${step}` : 'status.running')
  return round > 0 && roundCap > 1 ? t('roundDoing', { round, of: roundCap, doing }) : doing
}
