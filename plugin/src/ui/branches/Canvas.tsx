/**
 * The surface that pans and zooms.
 *
 * A frame of panning only changes two transforms. React draws just the nodes near the screen, and
 * those that come near are drawn in the background, before they show.
 */

import {
  type ReactElement,
  startTransition,
  useEffect,
  useLayoutEffect,
  useMemo,
  useReducer,
  useRef,
} from 'react'
import { useStore } from '../store.ts'
import { READABLE_ZOOM } from './board.ts'
import { Card } from './Card.tsx'
import { Controls } from './Controls.tsx'
import type { Camera } from './camera.ts'
import type { Desk } from './desk.ts'
import { Edges } from './Edges.tsx'
import { steerBy } from './gestures.ts'
import { overlap, type Rect } from './layout.ts'
import { Minimap } from './Minimap.tsx'
import { pathTo, withDescendants } from './shape.ts'
import { useText } from './text.ts'
import './canvas.css'

/** How far beyond the screen nodes are drawn, and in what steps that area moves. */
const AHEAD_PX = 240
const STEP = 128
/** Below this zoom, even an outline's large text cannot be read. */
const LABEL_ZOOM = 0.18

export type Detail = 'full' | 'outline' | 'block'

interface Scene {
  area: Rect
  detail: Detail
}

export function Canvas({ desk }: { desk: Desk }): ReactElement {
  const { t } = useText()
  const { board } = desk
  const { camera } = board
  const { layout, selected, focused, open } = useStore(board)
  const { ready, composing } = useStore(desk)
  const surface = useRef<HTMLDivElement>(null)
  const panned = useRef<HTMLDivElement>(null)
  const scaled = useRef<HTMLDivElement>(null)
  const { area, detail } = useScene(camera)

  useLayoutEffect(() => {
    const [element, outer, inner] = [surface.current, panned.current, scaled.current]
    if (!element || !outer || !inner) return
    desk.canvas = element
    // Two elements, so that panning reuses what was painted and zooming paints it sharp.
    const unsubscribe = camera.subscribe(() => {
      const { x, y, zoom } = camera.getSnapshot()
      outer.style.translate = `${Math.round(x)}px ${Math.round(y)}px`
      inner.style.scale = `${zoom}`
    })
    const resize = (): void => desk.board.resize(element.clientWidth, element.clientHeight)
    const sizes = new ResizeObserver(resize)
    sizes.observe(element)
    resize()
    const release = steerBy(element, camera)
    return () => {
      unsubscribe()
      release()
      sizes.disconnect()
    }
  }, [desk, camera])

  useLayoutEffect(() => {
    const cards = [...(scaled.current?.querySelectorAll<HTMLElement>('[data-measured]') ?? [])]
    const measure = (): void =>
      board.measure(cards.map((card) => [card.dataset.node ?? '', card.offsetHeight]))
    measure()
    let frame = 0
    const sizes = new ResizeObserver(() => {
      frame = requestAnimationFrame(measure)
    })
    for (const card of cards) sizes.observe(card)
    return () => {
      sizes.disconnect()
      cancelAnimationFrame(frame)
    }
  })

  useEffect(() => {
    const isFree = !document.activeElement?.closest('input, textarea, [role=dialog]')
    if (ready && isFree) surface.current?.focus()
  }, [ready])

  const path = useMemo(() => new Set(selected && pathTo(selected)), [selected])
  const kin = useMemo(
    () => (focused && selected ? new Set([...path, ...withDescendants([selected])]) : undefined),
    [focused, selected, path],
  )
  const boxes = ready ? [...layout.boxes.values()] : []
  return (
    <div className="fathom-tree-stage" data-composing={Boolean(composing)}>
      <div
        ref={surface}
        className="fathom-tree-canvas"
        role="tree"
        tabIndex={0}
        aria-label={t('canvas')}
        aria-activedescendant={ready && selected ? `fathom-node-${selected.id}` : undefined}
      >
        <div ref={panned} className="fathom-tree-panned">
          <div ref={scaled} className="fathom-tree-scaled" data-detail={detail}>
            {ready && <Edges layout={layout} area={area} path={path} />}
            {boxes
              .filter((box) => overlap(box, area) || box.node === selected)
              .map(({ node, x, y, height }) => (
                <Card
                  key={node.id}
                  desk={desk}
                  node={node}
                  x={x}
                  y={y}
                  height={detail === 'full' ? undefined : height}
                  detail={detail}
                  isOpen={open.has(node.id)}
                  isSelected={node === selected}
                  isDimmed={kin ? !kin.has(node) : false}
                />
              ))}
          </div>
        </div>
      </div>
      {ready && <Controls desk={desk} />}
      {ready && <Minimap board={board} />}
    </div>
  )
}

/** What to draw. It changes in the background, unless the screen would be left empty meanwhile. */
function useScene(camera: Camera): Scene {
  const [, redraw] = useReducer((count: number) => count + 1, 0)
  const scene = sceneOf(camera)
  const drawn = useRef(scene)
  useLayoutEffect(() => {
    drawn.current = scene
  })
  useLayoutEffect(() => {
    let wanted = ''
    return camera.subscribe(() => {
      const next = JSON.stringify(sceneOf(camera))
      if (next === wanted) return
      wanted = next
      const [seen, { area }] = [camera.window(), drawn.current]
      const middle = {
        x: seen.x + seen.width / 2,
        y: seen.y + seen.height / 2,
        width: 0,
        height: 0,
      }
      if (overlap(middle, area)) startTransition(redraw)
      else redraw()
    })
  }, [camera])
  return scene
}

function sceneOf(camera: Camera): Scene {
  const { zoom } = camera.getSnapshot()
  const seen = camera.window()
  const [ahead, step] = [AHEAD_PX / zoom, STEP * 2 ** Math.round(-Math.log2(zoom))]
  const x = Math.floor((seen.x - ahead) / step) * step
  const y = Math.floor((seen.y - ahead) / step) * step
  const span = (size: number): number => (Math.ceil((size + 2 * ahead) / step) + 1) * step
  return {
    area: { x, y, width: span(seen.width), height: span(seen.height) },
    detail: zoom >= READABLE_ZOOM ? 'full' : zoom >= LABEL_ZOOM ? 'outline' : 'block',
  }
}
