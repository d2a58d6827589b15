/** Mouse, trackpad and touch: drag or scroll to pan, pinch or Ctrl-scroll to zoom. */

import type { Dispose } from '../../../dsh/types.ts'
import { type Camera, clamp } from './camera.ts'

/** A press that moves less is a click. */
const DRAG_PX = 4
const LINE_PX = 22

export function attachGestures(surface: HTMLElement, camera: Camera): Dispose {
  const ended = new AbortController()
  const { signal } = ended
  const pointers = new Map<number, { x: number; y: number }>()
  const pointOf = ({ clientX, clientY }: MouseEvent): { x: number; y: number } => {
    const { left, top } = surface.getBoundingClientRect()
    return { x: clientX - left, y: clientY - top }
  }

  const wheel = (event: WheelEvent): void => {
    const unit = [1, LINE_PX, camera.height][event.deltaMode] ?? 1
    const [across, down] = [event.deltaX * unit, event.deltaY * unit]
    const [dx, dy] = event.shiftKey && !across ? [down, 0] : [across, down]
    if (Math.abs(dx) > Math.abs(dy) && scrollsSideways(event.target as Element, surface)) return
    event.preventDefault()
    if (!event.ctrlKey && !event.metaKey) camera.pan(-dx, -dy)
    else {
      const { x, y } = pointOf(event)
      camera.zoomBy(2 ** (-clamp(down, -25, 25) / 100), x, y)
    }
  }
  const press = (event: PointerEvent): void => {
    // With a mouse, dragging over text selects it.
    const isOnText = (event.target as Element).closest('.fathom-card-text, input')
    if (event.button === 1) event.preventDefault()
    else if (event.button !== 0 || (isOnText && event.pointerType === 'mouse')) return
    pointers.set(event.pointerId, pointOf(event))
  }
  const move = (event: PointerEvent): void => {
    const from = pointers.get(event.pointerId)
    if (!from) return
    const to = pointOf(event)
    const [dx, dy] = [to.x - from.x, to.y - from.y]
    if (!surface.hasPointerCapture(event.pointerId)) {
      if (Math.hypot(dx, dy) < DRAG_PX) return
      surface.setPointerCapture(event.pointerId)
    }
    pointers.set(event.pointerId, to)
    const other = [...pointers.values()].find((point) => point !== to)
    if (!other) camera.pan(dx, dy)
    else {
      const span = ({ x, y }: typeof to): number => Math.hypot(x - other.x, y - other.y) || 1
      camera.pan(dx / 2, dy / 2)
      camera.zoomBy(span(to) / span(from), (to.x + other.x) / 2, (to.y + other.y) / 2)
    }
  }
  const release = ({ pointerId }: PointerEvent): unknown => pointers.delete(pointerId)

  surface.addEventListener('wheel', wheel, { signal, passive: false })
  surface.addEventListener('pointerdown', press, { signal })
  addEventListener('pointermove', move, { signal })
  addEventListener('pointerup', release, { signal })
  addEventListener('pointercancel', release, { signal })
  return () => ended.abort()
}

/** Whether `target` is in a wide table or line of code. */
function scrollsSideways(target: Element, surface: Element): boolean {
  for (let box: Element | null = target; box && box !== surface; box = box.parentElement) {
    const isWide = box.scrollWidth > box.clientWidth
    if (isWide && /auto|scroll/.test(getComputedStyle(box).overflowX)) return true
  }
  return false
}
