/** The lines between nodes. Those from the root to the selected node stand out. */

import { memo, type ReactElement } from 'react'
import type { Node } from '../state/nodes.ts'
import { type Box, HEAD_HEIGHT, type Layout } from './layout.ts'

/** From a card's left edge to the line that runs down, and from its right edge to the fork. */
const SPINE = 24
const TRUNK = 54
const BEND = 12
/** The browser strokes a whole path if any part of it is visible. */
const EDGES_PER_PATH = 32

interface Props {
  layout: Layout
  path: ReadonlySet<Node>
}

export const Edges = memo(({ layout: { boxes }, path }: Props): ReactElement => {
  const all = [...boxes.values()]
  const draw = (some: Box[]): string =>
    some.map((to) => edge(boxes.get(to.node.parent?.id ?? ''), to)).join('')
  const paths: ReactElement[] = []
  for (let at = 0; at < all.length; at += EDGES_PER_PATH) {
    const some = all.slice(at, at + EDGES_PER_PATH)
    const marked = some.filter(({ node }) => path.has(node))
    paths.unshift(<path key={at} d={draw(some)} />)
    if (marked.length > 0) paths.push(<path key={-1 - at} d={draw(marked)} data-marked />)
  }
  return (
    <svg className="fathom-tree-edges" aria-hidden>
      {paths}
    </svg>
  )
})

/** The path data of the line between two boxes. */
export function edge(from: Box | undefined, to: Box, zoom = 1): string {
  if (!from) return ''
  const at = (x: number, y: number): string => `${x * zoom} ${y * zoom}`
  if (from.x === to.x) return `M${at(to.x + SPINE, from.y + from.height)}V${to.y * zoom}`
  const [left, start, end] = [from.x + from.width, from.y + HEAD_HEIGHT / 2, to.y + HEAD_HEIGHT / 2]
  const bend = Math.min(BEND, (end - start) / 2)
  const turnDown = `h${(TRUNK - bend) * zoom}q${at(bend, 0)} ${at(bend, bend)}`
  const turnRight = `V${(end - bend) * zoom}q${at(0, bend)} ${at(bend, bend)}`
  return `M${at(left, start)}${turnDown}${turnRight}H${to.x * zoom}`
}
