/**
 * Where each node goes: a column for each depth, filled from the top.
 *
 * A turn with open branches waits until the next column is free. So its first branch is level with
 * it, no two edges cross, and a line without open branches stays compact.
 */

import type { Turn } from '../../../../wire/branches.ts'
import { isBranchHead, type Node } from '../state/nodes.ts'

/** The width of a card, unless the canvas is too narrow for it. */
export const CARD_WIDTH = 400
export const COLUMN_GAP = 80
export const HEAD_HEIGHT = 36
/** An answer with its text at the limit that cards.css sets. */
export const TALLEST_ANSWER = 316
const TALLEST_QUESTION = 152
const LINE_HEIGHT = 22
/** How many Latin letters a card's line holds. */
const LINE_COLUMNS = 56

const GAP_BEFORE = { head: 12, question: 24, answer: 8 }
const GAP_AFTER_HEAD = 10
const GAP_AFTER_BRANCH = 28

export interface Rect {
  x: number
  y: number
  width: number
  height: number
}

export interface Box extends Rect {
  node: Node
  /** 0 for the main line. */
  column: number
}

export interface Layout extends Rect {
  /** The nodes that are not folded away. */
  boxes: ReadonlyMap<string, Box>
}

export interface Measures {
  cardWidth: number
  open: ReadonlySet<string>
  heightOf(node: Node): number
  /** Answers that get room for their full height, so that growing moves nothing else. */
  growing: ReadonlySet<string>
}

export function layOut(root: Node | undefined, measures: Measures): Layout {
  const { cardWidth, open, heightOf, growing } = measures
  const columnWidth = cardWidth + COLUMN_GAP
  const boxes = new Map<string, Box>()
  /** For each column, the first `y` at which another branch may start. */
  const free: number[] = []
  let height = 0
  const branchesOf = (node?: Node): Node[] => (node && open.has(node.id) ? node.branches : [])

  const placeLine = (head: Node, column: number, top: number): void => {
    const isFolded = isBranchHead(head) && !open.has(head.id)
    let y = Math.max(top, free[column] ?? 0)
    for (let node: Node | undefined = head; node; node = isFolded ? undefined : node.next) {
      const own = heightOf(node)
      // A question moves down with its answer.
      const [fork, above] =
        node.kind === 'question' ? [node.next, own + GAP_BEFORE.answer] : [node, 0]
      if (branchesOf(fork).length > 0) y = Math.max(y, (free[column + 1] ?? 0) - above)
      boxes.set(node.id, {
        node,
        column,
        x: column * columnWidth,
        y,
        width: cardWidth,
        height: own,
      })
      for (const branch of branchesOf(node)) placeLine(branch, column + 1, y)
      y += growing.has(node.id) && !node.next ? Math.max(own, TALLEST_ANSWER) : own
      height = Math.max(height, y)
      free[column] = y + (isFolded ? GAP_BEFORE.head : GAP_AFTER_BRANCH)
      y += node.kind === 'head' ? GAP_AFTER_HEAD : GAP_BEFORE[node.next?.kind ?? 'head']
    }
  }
  if (root) placeLine(root, 0, 0)
  return { boxes, x: 0, y: 0, width: Math.max(free.length, 1) * columnWidth - 48, height }
}

export function overlap(a: Rect, b: Rect): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}

/** As the data of an SVG path. */
export function outline(rects: Rect[]): string {
  return rects.map(({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`).join('')
}

const lineCounts = new WeakMap<Turn, Record<'question' | 'answer', number>>()

/** A guess at the height of a card that has not been drawn yet. */
export function estimate({ kind, turn }: Node): number {
  if (!turn || kind === 'head') return HEAD_HEIGHT
  const lines = lineCounts.get(turn) ?? {
    question: countLines(turn.question),
    answer: countLines(turn.answer),
  }
  lineCounts.set(turn, lines)
  const [frame, limit] = kind === 'question' ? [20, TALLEST_QUESTION] : [76, TALLEST_ANSWER]
  return Math.min(frame + lines[kind] * LINE_HEIGHT, limit)
}

function countLines(text: string): number {
  const widened = text.slice(0, 800).replace(/[\u2e80-\uffff]/g, '..')
  return widened
    .split('\n')
    .reduce((sum, line) => sum + Math.ceil(line.length / LINE_COLUMNS || 1), 0)
}
