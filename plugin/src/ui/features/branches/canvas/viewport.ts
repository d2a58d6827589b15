/** Which part of the tree to draw, and how finely. */

import { startTransition, useLayoutEffect, useReducer, useRef } from 'react'
import { READABLE_ZOOM } from '../state/view-state.ts'
import type { Camera, Transform } from './camera.ts'
import type { Rect } from './layout.ts'

/** How far beyond the screen cards and placeholders are drawn, and in what steps that area moves. */
const CARDS_AHEAD_PX = 320
const PLACEHOLDERS_AHEAD_PX = 64
const STEP_PX = 128
/** Below this zoom, even an outline's large text cannot be read. */
const LABEL_ZOOM = 0.18

export type Detail = 'full' | 'outline' | 'block'

export interface Viewport {
  area: Rect
  detail: Detail
}

/** The overview draws all of the tree, so no card or placeholder is needed anywhere. */
const OVERVIEW: Viewport = { area: { x: 0, y: 0, width: 0, height: 0 }, detail: 'block' }

export function detailAt(zoom: number): Detail {
  return zoom >= READABLE_ZOOM ? 'full' : zoom >= LABEL_ZOOM ? 'outline' : 'block'
}

/** For cards: where the camera is going. It stays as it is for as long as the user pans or zooms. */
export function useTargetViewport(camera: Camera): Viewport {
  const [, redraw] = useReducer((count: number) => count + 1, 0)
  const drawn = useRef<Viewport>()
  const held = camera.isUserMoving ? drawn.current : undefined
  const viewport = held ?? viewportOf(camera, camera.goal(), CARDS_AHEAD_PX)
  useLayoutEffect(() => {
    drawn.current = viewport
  })
  useLayoutEffect(() => {
    let wasUserMoving = false
    return camera.subscribe(() => {
      const hasComeToRest = wasUserMoving
      wasUserMoving = camera.isUserMoving
      if (wasUserMoving || isSame(viewportOf(camera, camera.goal(), CARDS_AHEAD_PX), drawn.current))
        return
      // The user may move it again at any moment.
      if (hasComeToRest) startTransition(redraw)
      else redraw()
    })
  }, [camera])
  return viewport
}

/** For placeholders: where the camera is. */
export function useLiveViewport(camera: Camera): Viewport {
  const [, redraw] = useReducer((count: number) => count + 1, 0)
  useLayoutEffect(() => {
    let last: Viewport | undefined
    return camera.subscribe(() => {
      const next = viewportOf(camera, camera.getSnapshot(), PLACEHOLDERS_AHEAD_PX)
      if (!isSame(next, last)) redraw()
      last = next
    })
  }, [camera])
  return viewportOf(camera, camera.getSnapshot(), PLACEHOLDERS_AHEAD_PX)
}

function isSame(a: Viewport, b: Viewport | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b)
}

function viewportOf(camera: Camera, transform: Transform, aheadPx: number): Viewport {
  const { zoom } = transform
  if (detailAt(zoom) === 'block') return OVERVIEW
  const seen = camera.window(transform)
  const [ahead, step] = [aheadPx / zoom, STEP_PX * 2 ** Math.round(-Math.log2(zoom))]
  const start = (at: number): number => Math.floor((at - ahead) / step) * step
  const span = (size: number): number => (Math.ceil((size + 2 * ahead) / step) + 1) * step
  return {
    area: {
      x: start(seen.x),
      y: start(seen.y),
      width: span(seen.width),
      height: span(seen.height),
    },
    detail: detailAt(zoom),
  }
}
