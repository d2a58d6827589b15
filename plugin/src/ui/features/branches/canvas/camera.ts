/** Which part of the tree is on the screen. It changes with every frame, so React does not draw it. */

import { Cell } from '../../../kit/store.ts'
import type { Rect } from './layout.ts'

/** The tree's origin on the screen, and its scale. */
export interface Transform {
  x: number
  y: number
  zoom: number
}

const MIN_ZOOM = 0.2
const MAX_ZOOM = 1.6
const GLIDE_MS = 220
const REST_MS = 100
/** The space kept around what is brought into view, and the least of the tree that stays in it. */
export const MARGIN = 32

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(value, high))
}

export class Camera extends Cell<Transform> {
  width = 0
  height = 0
  /** Whether the user has moved it within the last moment. */
  isUserMoving = false
  private resting: number | undefined
  /** A move under way. Its goal is asked for anew, because cards shift as they are measured. */
  private glide: { from: Transform; goal(): Transform; progress: number } | undefined

  constructor(private readonly bounds: () => Rect) {
    super({ x: MARGIN, y: MARGIN, zoom: 1 })
  }

  resize(width: number, height: number): void {
    Object.assign(this, { width, height })
    this.set({ ...this.getSnapshot() })
  }

  /** The part of the tree that shows. */
  window({ x, y, zoom }: Transform = this.getSnapshot()): Rect {
    return { x: -x / zoom, y: -y / zoom, width: this.width / zoom, height: this.height / zoom }
  }

  /** The transform at the end of the current animation, or else the current one. */
  goal(): Transform {
    return this.glide?.goal() ?? this.getSnapshot()
  }

  pan(dx: number, dy: number): void {
    const { x, y, zoom } = this.getSnapshot()
    this.moveByUser({ x: x + dx, y: y + dy, zoom })
  }

  /** Scales around a point of the screen. */
  zoomBy(factor: number, atX = this.width / 2, atY = this.height / 2): void {
    const { x, y, zoom: before } = this.getSnapshot()
    const zoom = clamp(before * factor, Math.min(MIN_ZOOM, this.whole().zoom, before), MAX_ZOOM)
    this.moveByUser({
      x: atX - ((atX - x) * zoom) / before,
      y: atY - ((atY - y) * zoom) / before,
      zoom,
    })
  }

  /** Applies a pan or zoom by the user, as long as some of the tree stays in view. */
  moveByUser({ x, y, zoom }: Transform): void {
    const { width, height } = this.bounds()
    this.glide = undefined
    this.isUserMoving = true
    clearTimeout(this.resting)
    const resting = setTimeout(() => {
      // A busy page may have input waiting, which it gets before the next frame.
      requestAnimationFrame(() => {
        if (this.resting !== resting) return
        this.isUserMoving = false
        this.set({ ...this.getSnapshot() })
      })
    }, REST_MS)
    this.resting = resting
    this.set({
      x: clamp(x, 2 * MARGIN - width * zoom, this.width - 2 * MARGIN),
      y: clamp(y, 2 * MARGIN - height * zoom, this.height - 2 * MARGIN),
      zoom,
    })
  }

  /** The transform that has `rect` in its middle. */
  centredOn({ x, y, width, height }: Rect, zoom: number): Transform {
    return {
      x: this.width / 2 - (x + width / 2) * zoom,
      y: this.height / 2 - (y + height / 2) * zoom,
      zoom,
    }
  }

  /** The transform that holds the whole tree. */
  whole(): Transform {
    const bounds = this.bounds()
    const share = (screen: number, size: number): number => Math.max(screen - 2 * MARGIN, 1) / size
    const zoom = Math.min(1, share(this.width, bounds.width), share(this.height, bounds.height))
    return this.centredOn(bounds, zoom)
  }

  /** Glides to a near goal, and jumps to a far one, to avoid drawing all the cards in between. */
  go(goal: () => Transform, mayGlide = true): void {
    const [from, to] = [this.getSnapshot(), goal()]
    const isNear = Math.abs(to.x - from.x) < this.width && Math.abs(to.y - from.y) < this.height
    const glides = mayGlide && isNear && !matchMedia('(prefers-reduced-motion: reduce)').matches
    const glide = { from, goal, progress: 0 }
    const start = performance.now()
    const step = (): void => {
      if (this.glide !== glide) return
      const time = Math.min((performance.now() - start) / GLIDE_MS, 1)
      glide.progress = glides ? 1 - (1 - time) ** 3 : 1
      this.shift(0, 0)
      if (time < 1) requestAnimationFrame(step)
      else this.glide = undefined
    }
    this.glide = glide
    this.isUserMoving = false
    step()
  }

  /** Keeps the picture still when the layout has moved by so much. */
  shift(dx: number, dy: number): void {
    const moved = ({ x, y, zoom }: Transform): Transform => ({
      x: x - dx * zoom,
      y: y - dy * zoom,
      zoom,
    })
    if (!this.glide) {
      if (dx || dy) this.set(moved(this.getSnapshot()))
      return
    }
    this.glide.from = moved(this.glide.from)
    const [{ from, progress }, to] = [this.glide, this.glide.goal()]
    const mix = (key: keyof Transform): number => from[key] + (to[key] - from[key]) * progress
    this.set({ x: mix('x'), y: mix('y'), zoom: mix('zoom') })
  }
}
