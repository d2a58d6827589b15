/** Finds things in the host's model of a chat: the row for a hit, and the turn of an answer. */

import type { Hit, Role } from '../../wire/search.ts'
import type { Exchange } from '../kit/links.ts'
import type { Block, Chat, ChatNode } from './types.ts'

/** The kinds of row that can show text of each role. */
const KINDS: Partial<Record<Role, string[]>> = {
  user: ['user', 'steering'],
  assistant: ['assistant-step'],
  reasoning: ['assistant-step'],
  tool_call: ['tool-call'],
  tool_result: ['tool-call'],
  summary: ['compaction', 'manual-compaction'],
}

/**
 * The hit's own row, or else the first of its turn. The host renumbers an old log as it reads it,
 * so `seq` counts only when `sameSeq`; message ids and turn numbers always hold.
 */
export function locate(chat: Chat, hit: Hit, sameSeq: boolean): ChatNode | undefined {
  const nodes = chat.order.flatMap((key) => chat.nodes.get(key) ?? [])
  const inTurn = (node: ChatNode): boolean => node.location.turn?.turn === hit.turn
  const candidates = nodes.filter((node) => KINDS[hit.role]?.includes(node.kind))
  const nearby = hit.role === 'summary' ? candidates : candidates.filter(inTurn)
  const holdsWords = ({ data }: ChatNode): boolean => {
    const json = JSON.stringify(data.root ?? data.finalNode ?? data)
    return hit.words.every((word) => json.includes(JSON.stringify(word).slice(1, -1)))
  }
  return (
    candidates.find(({ id, data }) => (data.finalNode?.messageId ?? id) === hit.messageId) ??
    nearby.find(
      ({ anchorSeq, data }) =>
        sameSeq &&
        [anchorSeq, data.root?.seq, data.summaryEventSeq].some((seq) =>
          [hit.seq, hit.tool?.call ?? hit.seq].includes(seq ?? -1),
        ),
    ) ??
    nearby.find(holdsWords) ??
    nodes.find(inTurn)
  )
}

/** The turn that ends in the answer with this message id. */
export function exchangeOf(chat: Chat, messageId: string): Omit<Exchange, 'sessionId'> | undefined {
  const nodes = chat.order.flatMap((key) => chat.nodes.get(key) ?? [])
  const answer = nodes.find(({ data }) => data.finalNode?.messageId === messageId)
  const turn = answer?.location.turn?.turn
  if (turn === undefined) return undefined
  // On later hosts, a turn that goes on from a failure has no question of its own.
  const questions = nodes.filter(
    ({ kind, location }) => kind === 'user' && (location.turn?.turn ?? turn + 1) <= turn,
  )
  const question = questions.find((it) => it.location.turn?.turn === turn) ?? questions.at(-1)
  const textOf = (blocks: Block[] = []): string =>
    blocks.flatMap(({ kind, type, text }) => ((kind ?? type) === 'text' ? text : [])).join('\n')
  return {
    turn,
    question: textOf(question?.data.content),
    answer: textOf(answer?.data.finalNode?.blocks),
  }
}
