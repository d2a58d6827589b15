/** The parts of an answer, which a card and the reader both show. */

import { Tooltip } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactElement, ReactNode } from 'react'
import { Markdown } from '../../../kit/Markdown.tsx'
import { useStore } from '../../../kit/store.ts'
import { CommandButton, CommandMenu, type NodeProps } from '../commands/buttons.tsx'
import { applies } from '../commands/commands.ts'
import type { TreeController } from '../state/controller.ts'
import { isSameModel, modelName } from '../state/models.ts'
import { type Node, turnBefore } from '../state/nodes.ts'
import type { Draft } from '../state/tree-source.ts'
import { useText } from '../text.ts'
import { RetryNote } from './RetryNote.tsx'

/** Longer text is shown plain, as parsing it would freeze the page. */
const MAX_MARKDOWN_CHARS = 50_000
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 })

/** What the model is writing at this moment, which no log has yet. */
export function useDraft(controller: TreeController, { line, turn }: Node): Draft | undefined {
  const draft = useStore(controller.source.draftOf(turn?.status === 'running' ? line.log : ''))
  return draft?.turn === turn?.turn ? draft : undefined
}

export function AnswerText({ text, streaming }: { text: string; streaming: boolean }): ReactNode {
  const { language } = useText()
  if (text.length > MAX_MARKDOWN_CHARS) return <div className="fathom-plain">{text}</div>
  return text && <Markdown text={text} language={language} streaming={streaming} />
}

/** Why there is nothing new to read. */
export function Silence({
  node: { turn },
  draft,
}: {
  node: Node
  draft: Draft | undefined
}): ReactNode {
  const { t } = useText()
  const note = (text: string): ReactElement => <p className="fathom-answer-note">{text}</p>
  if (turn?.status === 'completed' && !turn.answer) return note(t('noText'))
  if (turn?.status !== 'running' || draft?.text) return null
  if (draft?.reasoning) return note(t('thinking'))
  if (!turn.retry) return note(t('running'))
  return (
    <p className="fathom-answer-ending" data-status="retrying" title={turn.retry.reason}>
      <RetryNote retry={turn.retry} />
    </p>
  )
}

/** A card has room for its model only where that changes. */
export function AnswerFacts({ node, inFull }: { node: Node; inFull?: true }): ReactNode {
  const { t } = useText()
  const { turn } = node
  if (!turn) return null
  const before = turnBefore(node)?.model
  const model = (inFull || (before && !isSameModel(before, turn.model))) && turn.model
  const facts = [t('turn', { n: turn.turn }), model && modelName(model)]
  const [cached, input] = [COMPACT.format(turn.cachedTokens), COMPACT.format(turn.inputTokens)]
  const cache = turn.inputTokens > 0 ? t('cached', { cached, input }) : ''
  const tools = turn.tools.map((tool) =>
    turn.failedTools.includes(tool) ? t('toolFailed', { tool }) : tool,
  )
  return (
    <div className="fathom-answer-facts">
      {turn.status === 'running' && <i className="fathom-pulse" data-state="running" />}
      <span>{[...facts, !inFull && tools.join(', ')].filter(Boolean).join(' · ')}</span>
      {turn.cacheMayMiss && (
        <Tooltip portal side="top" label={`${t('cacheMayMissHint')} ${cache}`}>
          <span className="fathom-answer-miss">{t('cacheMayMiss')}</span>
        </Tooltip>
      )}
      {cache && (inFull || !model) && <span>{cache}</span>}
    </div>
  )
}

/** How an answer ended, unless it did so well. */
export function Ending({ node: { turn } }: { node: Node }): ReactNode {
  const { t } = useText()
  if (!turn || turn.status === 'completed' || turn.status === 'running') return null
  const cause = turn.blocked ? t('blocked') : turn.error
  return (
    <p className="fathom-answer-ending" data-status={turn.status} title={cause ?? undefined}>
      {[t(turn.cutOff ? 'cutOff' : turn.status), cause].filter(Boolean).join(' · ')}
    </p>
  )
}

export function AnswerActions(props: NodeProps): ReactElement {
  const names = applies('resume', props.node)
    ? (['resume', 'retry', 'followUp'] as const)
    : (['stop', 'retry', 'followUp', 'continue'] as const)
  return (
    <div className="fathom-answer-actions">
      {names.map(
        (name) => applies(name, props.node) && <CommandButton key={name} name={name} {...props} />,
      )}
      <CommandMenu {...props} />
    </div>
  )
}
