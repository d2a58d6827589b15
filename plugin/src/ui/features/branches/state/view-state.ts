/** The state of the view of a tree: which nodes are open and selected, the layout and the camera. */

import type { Tree, View } from '../../../../wire/branches.ts'
import { Cell } from '../../../kit/store.ts'
import { Camera, clamp, MARGIN, type Transform } from '../canvas/camera.ts'
import {
  type Box,
  CARD_WIDTH,
  COLUMN_GAP,
  estimate,
  type Layout,
  layOut,
  overlap,
  type Rect,
  TALLEST_ANSWER,
} from '../canvas/layout.ts'
import {
  foldedBy,
  foldsAbove,
  lastOf,
  type Node,
  type Nodes,
  nodesOf,
  pathTo,
  withDescendants,
} from './nodes.ts'

/** Below this zoom, cards are only outlines. */
export const READABLE_ZOOM = 0.5
/** What the minimap and the zoom buttons cover, beyond the margin. */
const CORNER = { width: 190, height: 140 }
/** In a narrower canvas, cards give up their margin and then their width, to show whole. */
const NARROW_PX = 480
const NARROW_MARGIN = 12
const MIN_CARD_WIDTH = 240
/** Right of a card, for its dot. */
const DOT_SPACE = 40

export interface ViewSnapshot {
  cardWidth: number
  nodes: Nodes
  /** The nodes whose dot or capsule is open. */
  open: ReadonlySet<string>
  layout: Layout
  selected: Node | undefined
  /** Whether all is dimmed that is neither an ancestor nor a descendant of the selected node. */
  focused: boolean
}

export class ViewState extends Cell<ViewSnapshot> {
  readonly camera = new Camera(() => this.getSnapshot().layout)
  private readonly heights = new Map<string, number>()
  /** An answer keeps its reserved height after it has ended, until the user next opens or closes something. */
  private readonly growing = new Set<string>()

  constructor() {
    const [nodes, open] = [new Map(), new Set<string>()]
    const cardWidth = CARD_WIDTH
    const layout = layOut(undefined, { cardWidth, open, growing: open, heightOf: estimate })
    super({ cardWidth, nodes, open, layout, selected: undefined, focused: false })
  }

  get root(): Node | undefined {
    return this.getSnapshot().nodes.values().next().value
  }

  private get isNarrow(): boolean {
    return this.camera.width < NARROW_PX
  }

  /** The least space left of a card that is brought into view. */
  private get leftMargin(): number {
    return this.isNarrow ? NARROW_MARGIN : MARGIN
  }

  node(id: string | null | undefined): Node | undefined {
    return this.getSnapshot().nodes.get(id ?? '')
  }

  setTree(tree: Tree): void {
    const before = this.getSnapshot().selected
    this.relayout({ nodes: nodesOf(tree) })
    const { selected } = this.getSnapshot()
    if (before && selected && selected.id !== before.id) this.show(selected)
  }

  /** Takes the heights of the cards as they were drawn. */
  measure(heights: [id: string, height: number][]): void {
    const changed = heights.filter(([id, height]) => height > 0 && this.heights.get(id) !== height)
    if (changed.length === 0) return
    const anchor = this.anchor()
    for (const [id, height] of changed) this.heights.set(id, height)
    this.relayout({}, anchor)
  }

  /** Keeps the selected node in view when the reading pane or the window makes the canvas smaller. */
  resize(width: number, height: number): void {
    const [anchor, { selected }] = [this.anchor(), this.getSnapshot()]
    const isNarrower = width < this.camera.width
    this.camera.resize(width, height)
    const cardWidth = clamp(width - NARROW_MARGIN - DOT_SPACE, MIN_CARD_WIDTH, CARD_WIDTH)
    if (cardWidth !== this.getSnapshot().cardWidth) this.relayout({ cardWidth }, anchor)
    if (isNarrower && anchor && (anchor.node === selected || this.isNarrow)) this.show(anchor.node)
  }

  select(selected: Node): void {
    if (selected !== this.getSnapshot().selected) this.set({ ...this.getSnapshot(), selected })
  }

  /** Opens one level, or all that is below if `deep`. What is open closes, with all below it. */
  toggle(node: Node, deep: boolean): void {
    const open = new Set(this.getSnapshot().open)
    const all = [node, ...withDescendants(foldedBy(node))].filter((it) => foldedBy(it).length > 0)
    const opening = (deep ? all : [node]).filter(({ id }) => !open.has(id))
    for (const { id } of opening) open.add(id)
    if (opening.length === 0) for (const { id } of all) open.delete(id)
    this.select(node)
    this.fold(open)
    const [first] = foldedBy(node)
    if (first && opening.length > 0) this.show(first)
  }

  close(ids: Iterable<string> = this.getSnapshot().open): void {
    const closing = new Set(ids)
    this.fold(new Set([...this.getSnapshot().open].filter((id) => !closing.has(id))))
  }

  /** Opens its ancestors, selects it and brings it into view. Returns what it had to open. */
  reveal(node: Node): string[] {
    const { open } = this.getSnapshot()
    const opening = foldsAbove(node).flatMap(({ id }) => (open.has(id) ? [] : id))
    this.relayout({ open: new Set([...open, ...opening]), selected: node })
    this.show(node, true)
    return opening
  }

  /** Moves as little as it takes to show a node, or centres one that is far away. */
  show(node: Node, readable = false): void {
    const { camera } = this
    const transform = camera.goal()
    const bounds = this.boundsOf(node)
    if (readable && transform.zoom < READABLE_ZOOM) {
      this.centre(node, 1)
      return
    }
    const seen = camera.window(transform)
    const near = { ...seen, y: seen.y - seen.height / 2, height: seen.height * 2 }
    const { zoom } = transform
    const top = overlap(bounds(), { ...near, x: bounds().x })
      ? transform.y + bounds().y * zoom
      : (camera.height - bounds().height * zoom) / 2
    const within = (at: number, size: number, screen: number, before = MARGIN): number =>
      clamp(at, before, screen - MARGIN - size * zoom)
    camera.go(() => {
      const { x, y, width, height } = bounds()
      const left = within(transform.x + x * zoom, width + MARGIN / 2, camera.width, this.leftMargin)
      const isAtCorner = left + width * zoom > camera.width - CORNER.width
      const floor = camera.height - (isAtCorner ? CORNER.height : 0)
      return { x: left - x * zoom, y: within(top, height, floor) - y * zoom, zoom }
    })
  }

  centre(node: Node, zoom: number): void {
    const bounds = this.boundsOf(node)
    this.camera.go(() => this.camera.centredOn(bounds(), zoom))
  }

  /** Zooms without losing sight of the selected node. */
  zoomBy(factor: number): void {
    const [anchor, { selected }] = [this.anchor(), this.getSnapshot()]
    this.camera.zoomBy(factor)
    if (factor > 1 && selected && anchor?.node === selected) this.show(selected)
  }

  fit(): void {
    this.camera.go(() => this.camera.whole())
  }

  toggleFocus(): void {
    const { focused, selected } = this.getSnapshot()
    this.set({ ...this.getSnapshot(), focused: !focused })
    if (!focused && selected) this.centre(selected, 1)
  }

  /** All that {@link restore} needs. */
  view(): View | undefined {
    const { open, selected, nodes } = this.getSnapshot()
    const anchor = this.anchor()
    if (!anchor) return undefined
    const { x, y, zoom } = this.camera.goal()
    return {
      open: [...open].filter((id) => nodes.has(id)),
      selected: selected?.id ?? null,
      anchor: anchor.node.id,
      x: Math.round(x + anchor.x * zoom),
      y: Math.round(y + anchor.y * zoom),
      zoom,
    }
  }

  /** Goes back to a saved view or, without one, to the end of the main line. */
  restore(view: View | null): void {
    const { camera, root } = this
    const selected = this.node(view?.selected) ?? (root && lastOf(root))
    this.relayout({ open: new Set(view?.open), selected })
    const anchor = this.getSnapshot().layout.boxes.get(view?.anchor ?? '')
    if (view && anchor && view.zoom > 0) {
      const bounds = this.boundsOf(anchor.node)
      const { x, y, zoom } = view
      camera.go(() => ({ x: x - bounds().x * zoom, y: y - bounds().y * zoom, zoom }), false)
      // A smaller window than last time may not reach that far.
      const right = this.isNarrow ? x + anchor.width * zoom : x
      if (right > camera.width || y > camera.height) this.show(anchor.node)
      return
    }
    const columnWidth = CARD_WIDTH + COLUMN_GAP
    const atEnd = (): Transform => ({
      x: clamp((camera.width - 2 * columnWidth) / 2, this.leftMargin, columnWidth / 2),
      y: Math.min(MARGIN, camera.height - MARGIN - this.getSnapshot().layout.height),
      zoom: 1,
    })
    camera.go(atEnd, false)
  }

  /** A getter for a node's current bounds. A growing answer counts at its full height. */
  private boundsOf({ id }: Node): () => Rect {
    let last: Rect = this.camera.window()
    return () => {
      last = this.getSnapshot().layout.boxes.get(id) ?? last
      return this.growing.has(id) ? { ...last, height: TALLEST_ANSWER } : last
    }
  }

  private fold(open: ReadonlySet<string>): void {
    this.growing.clear()
    this.relayout({ open })
    const { layout, selected } = this.getSnapshot()
    const seen = this.camera.window(this.camera.goal())
    const isOffScreen = ![...layout.boxes.values()].some((box) => overlap(box, seen))
    if (selected && isOffScreen) this.show(selected)
  }

  /** What the reader is likely looking at: the selected node, or else the one nearest the middle. */
  private anchor(): Box | undefined {
    const { layout, selected } = this.getSnapshot()
    const seen = this.camera.window(this.camera.goal())
    const chosen = layout.boxes.get(selected?.id ?? '')
    if (chosen && overlap(chosen, seen)) return chosen
    const distance = ({ x, y, width }: Box): number =>
      Math.hypot(x + width / 2 - seen.x - seen.width / 2, y - seen.y - seen.height / 2)
    let nearest: Box | undefined
    for (const box of layout.boxes.values()) {
      if (!nearest || distance(box) < distance(nearest)) nearest = box
    }
    return nearest
  }

  /** Lays the tree out again, and moves the camera so that `anchor` stays where it was. */
  private relayout(change: Partial<ViewSnapshot>, anchor = this.anchor()): void {
    const before = this.getSnapshot()
    const state = { ...before, ...change }
    for (const { id, kind, turn } of state.nodes.values()) {
      if (kind === 'answer' && turn?.status === 'running') this.growing.add(id)
    }
    const layout = layOut(state.nodes.values().next().value, {
      cardWidth: state.cardWidth,
      open: state.open,
      growing: this.growing,
      heightOf: (node) => this.heights.get(node.id) ?? estimate(node),
    })
    // A node that is gone or folded away is replaced by its nearest visible ancestor.
    const nearestVisible = (node: Node | undefined): Box | undefined =>
      layout.boxes.get((node && pathTo(node).findLast(({ id }) => layout.boxes.has(id)))?.id ?? '')
    const to = nearestVisible(anchor?.node)
    const from = before.layout.boxes.get(to?.node.id ?? '')
    this.set({ ...state, layout, selected: nearestVisible(state.selected)?.node })
    if (from && to) this.camera.shift(to.x - from.x, to.y - from.y)
  }
}
