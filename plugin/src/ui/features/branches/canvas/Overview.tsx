/**
 * The tree from so far away that no text can be read: a few paths, in place of all the cards.
 *
 * They are drawn in the screen's pixels. What a transform shrinks, Chromium may keep at its full
 * size, and shrink anew for every frame of a pan.
 */

import { type MouseEvent, memo, type ReactNode, useSyncExternalStore } from 'react'
import type { Node } from '../state/nodes.ts'
import type { ViewState } from '../state/view-state.ts'
import { edge } from './Edges.tsx'
import { type Box, type Layout, outline, type Rect } from './layout.ts'
import { detailAt } from './viewport.ts'

/** A card may be smaller than a pixel, so a click this near is on it. */
const REACH_PX = 8
/** In the order in which they are drawn. */
const TONES = ['plain', 'running', 'failed'] as const

interface Props {
  viewState: ViewState
  layout: Layout
  selected: Node | undefined
  /** From the root to the selected node. */
  path: ReadonlySet<Node>
  /** If set, all other nodes are dimmed. */
  related: ReadonlySet<Node> | undefined
}

export const Overview = memo(({ viewState, layout, selected, path, related }: Props): ReactNode => {
  const { camera } = viewState
  const zoom = useSyncExternalStore(
    (listener) => camera.subscribe(listener),
    () => {
      const { zoom } = camera.getSnapshot()
      return detailAt(zoom) === 'block' ? zoom : undefined
    },
  )
  if (!zoom) return null

  const boxes = [...layout.boxes.values()]
  const blocks = (some: Box[]): string =>
    outline(
      some.map(({ x, y, width, height }) => ({
        x: x * zoom,
        y: y * zoom,
        width: width * zoom,
        height: height * zoom,
      })),
    )
  const edges = (some: Box[]): string =>
    some.map((to) => edge(layout.boxes.get(to.node.parent?.id ?? ''), to, zoom)).join('')
  const nodeAt = ({ currentTarget, clientX, clientY }: MouseEvent): Node | undefined => {
    const { left, top } = currentTarget.getBoundingClientRect()
    return nearest(boxes, (clientX - left) / zoom, (clientY - top) / zoom, REACH_PX / zoom)
  }
  const [width, height] = [layout.width * zoom, layout.height * zoom]
  return (
    <div
      className="fathom-overview"
      aria-hidden
      onClick={(event) => {
        const node = nodeAt(event)
        if (node) viewState.select(node)
      }}
      onDoubleClick={(event) => {
        const node = nodeAt(event)
        if (node) viewState.centre(node, 1)
      }}
    >
      <svg width={width} height={height} aria-hidden>
        <rect
          x={-REACH_PX}
          y={-REACH_PX}
          width={width + 2 * REACH_PX}
          height={height + 2 * REACH_PX}
        />
        <path data-edges="plain" d={edges(boxes)} />
        <path data-edges="marked" d={edges(boxes.filter(({ node }) => path.has(node)))} />
        {TONES.map((tone) => {
          const toned = boxes.filter(({ node }) => toneOf(node) === tone)
          const isDimmed = ({ node }: Box): boolean => related?.has(node) === false
          return (
            <g key={tone} data-tone={tone}>
              <path d={blocks(toned.filter(isDimmed))} data-dimmed />
              <path d={blocks(toned.filter((box) => !isDimmed(box)))} />
            </g>
          )
        })}
        <path data-tone="selected" d={blocks(boxes.filter(({ node }) => node === selected))} />
      </svg>
    </div>
  )
})

function toneOf({ kind, turn }: Node): (typeof TONES)[number] {
  const status = kind === 'answer' ? turn?.status : undefined
  if (status === 'running') return 'running'
  return status === 'failed' || status === 'interrupted' ? 'failed' : 'plain'
}

function nearest(boxes: Box[], atX: number, atY: number, reach: number): Node | undefined {
  const distance = ({ x, y, width, height }: Rect): number =>
    Math.hypot(Math.max(x - atX, 0, atX - x - width), Math.max(y - atY, 0, atY - y - height))
  const near = boxes.filter((box) => distance(box) <= reach)
  return near.sort((a, b) => distance(a) - distance(b))[0]?.node
}
