/** The parts of an answer, which a card and the reader both show. */

import { Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactElement, ReactNode } from 'react'
import { Markdown } from '../../../kit/Markdown.tsx'
import { useStore } from '../../../kit/store.ts'
import { CommandButton, CommandMenu, type NodeProps } from '../commands/buttons.tsx'
import type { TreeController } from '../state/controller.ts'
import type { Node } from '../state/nodes.ts'
import { useText } from '../text.ts'

/** Longer text is shown plain, as parsing it would freeze the page. */
const MAX_MARKDOWN_CHARS = 50_000
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 })

/** Its text, which grows while it is written. */
export function useAnswer(controller: TreeController, { line, turn }: Node): string {
  const isRunning = turn?.status === 'running'
  const draft = useStore(controller.source.draftOf(isRunning ? line.session : ''))
  return (draft?.turn === turn?.turn && draft?.text) || (turn?.answer ?? '')
}

export function AnswerText({ node: { turn }, text }: { node: Node; text: string }): ReactNode {
  const { t, language } = useText()
  const streaming = turn?.status === 'running'
  if (text.length > MAX_MARKDOWN_CHARS) return <div className="fathom-plain">{text}</div>
  if (text) return <Markdown text={text} language={language} streaming={streaming} />
  if (streaming) return <p className="fathom-answer-note">{t('running')}</p>
  return turn?.status === 'completed' && <p className="fathom-answer-note">{t('noText')}</p>
}

export function AnswerFacts({ node: { turn } }: { node: Node }): ReactNode {
  const { t } = useText()
  if (!turn) return null
  const [cached, input] = [COMPACT.format(turn.cachedTokens), COMPACT.format(turn.inputTokens)]
  const tools = turn.tools.map((tool) =>
    turn.failedTools.includes(tool) ? t('toolFailed', { tool }) : tool,
  )
  return (
    <div className="fathom-answer-facts">
      {turn.status === 'running' && <i className="fathom-pulse" data-state="running" />}
      <span>{[t('turn', { n: turn.turn }), tools.join(', ')].filter(Boolean).join(' · ')}</span>
      {turn.cacheMayMiss && (
        <Tooltip portal side="top" label={t('cacheMayMissHint')}>
          <span className="fathom-answer-miss">{t('cacheMayMiss')}</span>
        </Tooltip>
      )}
      {turn.inputTokens > 0 && <span>{t('cached', { cached, input })}</span>}
    </div>
  )
}

/** How an answer ended, unless it did so well. */
export function Ending({ node: { turn } }: { node: Node }): ReactNode {
  const { t } = useText()
  if (!turn || turn.status === 'completed' || turn.status === 'running') return null
  return (
    <p className="fathom-answer-ending" data-status={turn.status} title={turn.error ?? undefined}>
      {[t(turn.status), turn.error].filter(Boolean).join(' · ')}
    </p>
  )
}

export function AnswerActions(props: NodeProps): ReactElement {
  return (
    <div className="fathom-answer-actions">
      {(['stop', 'retry', 'followUp', 'continue'] as const).map((name) => (
        <CommandButton key={name} name={name} {...props} />
      ))}
      <CommandMenu {...props} />
    </div>
  )
}
