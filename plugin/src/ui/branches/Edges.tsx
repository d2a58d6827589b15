/** The lines between nodes. Those from the root to the selected node stand out. */

import type { ReactElement } from 'react'
import { type Box, CARD_WIDTH, HEAD_HEIGHT, type Layout, overlap, type Rect } from './layout.ts'
import type { Node } from './shape.ts'

/** From a card's left edge to the line that runs down, and from its right edge to the fork. */
const SPINE = 24
const TRUNK = 54
const BEND = 12

interface Props {
  layout: Layout
  area: Rect
  path: ReadonlySet<Node>
}

export function Edges({ layout: { boxes }, area, path }: Props): ReactElement {
  const [plain, marked]: [ReactElement[], ReactElement[]] = [[], []]
  for (const to of boxes.values()) {
    const from = boxes.get(to.node.parent?.id ?? '')
    if (!from) continue
    const width = to.x + to.width - from.x
    if (!overlap({ x: from.x, y: from.y, width, height: to.y + to.height - from.y }, area)) continue
    const isMarked = path.has(to.node)
    const list = isMarked ? marked : plain
    list.push(<path key={to.node.id} d={edge(from, to)} data-marked={isMarked} />)
  }
  return (
    <svg className="fathom-tree-edges" aria-hidden>
      {[...plain, ...marked]}
    </svg>
  )
}

function edge(from: Box, to: Box): string {
  if (from.x === to.x) return `M${to.x + SPINE} ${from.y + from.height}V${to.y}`
  const [left, start, end] = [from.x + CARD_WIDTH, from.y + HEAD_HEIGHT / 2, to.y + HEAD_HEIGHT / 2]
  const bend = Math.min(BEND, (end - start) / 2)
  return `M${left} ${start}h${TRUNK - bend}q${bend} 0 ${bend} ${bend}V${end - bend}q0 ${bend} ${bend} ${bend}H${to.x}`
}
