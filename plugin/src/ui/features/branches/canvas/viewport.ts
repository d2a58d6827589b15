/** Which part of the tree to draw, and how finely. */

import { startTransition, useLayoutEffect, useReducer, useRef } from 'react'
import { READABLE_ZOOM } from '../state/view-state.ts'
import type { Camera, Shot } from './camera.ts'
import type { Rect } from './layout.ts'

/** How far beyond the screen cards and stand-ins are drawn, and in what steps that area moves. */
const CARDS_AHEAD_PX = 320
const STAND_INS_AHEAD_PX = 64
const STEP_PX = 128
/** Below this zoom, even an outline's large text cannot be read. */
const LABEL_ZOOM = 0.18

export type Detail = 'full' | 'outline' | 'block'

export interface Scene {
  area: Rect
  detail: Detail
}

/** The overview draws all of the tree, so no card or stand-in is needed anywhere. */
const FROM_AFAR: Scene = { area: { x: 0, y: 0, width: 0, height: 0 }, detail: 'block' }

export function detailAt(zoom: number): Detail {
  return zoom >= READABLE_ZOOM ? 'full' : zoom >= LABEL_ZOOM ? 'outline' : 'block'
}

/** For cards: where the camera is going. It stays as it is for as long as the user steers. */
export function useRestingScene(camera: Camera): Scene {
  const [, redraw] = useReducer((count: number) => count + 1, 0)
  const drawn = useRef<Scene>()
  const held = camera.isSteered ? drawn.current : undefined
  const scene = held ?? sceneOf(camera, camera.goal(), CARDS_AHEAD_PX)
  useLayoutEffect(() => {
    drawn.current = scene
  })
  useLayoutEffect(() => {
    let wasSteered = false
    return camera.subscribe(() => {
      const hasComeToRest = wasSteered
      wasSteered = camera.isSteered
      if (wasSteered || isSame(sceneOf(camera, camera.goal(), CARDS_AHEAD_PX), drawn.current))
        return
      // The user may steer on at any moment.
      if (hasComeToRest) startTransition(redraw)
      else redraw()
    })
  }, [camera])
  return scene
}

/** For stand-ins: where the camera is. */
export function useMovingScene(camera: Camera): Scene {
  const [, redraw] = useReducer((count: number) => count + 1, 0)
  useLayoutEffect(() => {
    let last: Scene | undefined
    return camera.subscribe(() => {
      const next = sceneOf(camera, camera.getSnapshot(), STAND_INS_AHEAD_PX)
      if (!isSame(next, last)) redraw()
      last = next
    })
  }, [camera])
  return sceneOf(camera, camera.getSnapshot(), STAND_INS_AHEAD_PX)
}

function isSame(a: Scene, b: Scene | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b)
}

function sceneOf(camera: Camera, shot: Shot, aheadPx: number): Scene {
  const { zoom } = shot
  if (detailAt(zoom) === 'block') return FROM_AFAR
  const seen = camera.window(shot)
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
