/** The whole tree in a corner, squeezed to fit. Pressing or dragging in it goes there. */

import { type PointerEvent, type ReactElement, useLayoutEffect, useMemo, useRef } from 'react'
import { useStore } from '../../../kit/store.ts'
import type { ViewState } from '../state/view-state.ts'
import { useText } from '../text.ts'
import { clamp } from './camera.ts'
import { outline } from './layout.ts'

const [WIDTH, HEIGHT] = [154, 88]
/** A small tree is not blown up beyond this. */
const MAX_SCALE = 0.07

export function Minimap({ viewState }: { viewState: ViewState }): ReactElement {
  const { t } = useText()
  const { camera } = viewState
  const { layout, selected } = useStore(viewState)
  const lens = useRef<HTMLDivElement>(null)
  const scaleX = Math.min(WIDTH / layout.width, MAX_SCALE)
  const scaleY = Math.min(HEIGHT / layout.height, MAX_SCALE)
  const left = (WIDTH - layout.width * scaleX) / 2
  const top = (HEIGHT - layout.height * scaleY) / 2

  useLayoutEffect(() => {
    const place = (): void => {
      const seen = camera.window()
      const [x, y] = [left + seen.x * scaleX, top + seen.y * scaleY]
      const width = Math.round(clamp(seen.width * scaleX, 6, 1000))
      const height = Math.round(clamp(seen.height * scaleY, 6, 1000))
      Object.assign(lens.current?.style ?? {}, {
        transform: `translate(${Math.round(x)}px, ${Math.round(y)}px)`,
        width: `${width}px`,
        height: `${height}px`,
      })
    }
    place()
    return camera.subscribe(place)
  }, [camera, left, top, scaleX, scaleY])

  const shapes = useMemo(() => {
    const boxes = [...layout.boxes.values()]
    return (['head', 'question', 'answer'] as const).map((kind) => (
      <path
        key={kind}
        data-kind={kind}
        d={outline(boxes.filter(({ node }) => node.kind === kind))}
      />
    ))
  }, [layout])
  const chosen = layout.boxes.get(selected?.id ?? '')

  const go = ({ currentTarget, clientX, clientY }: PointerEvent): void => {
    const corner = currentTarget.getBoundingClientRect()
    const x = (clientX - corner.left - (corner.width - WIDTH) / 2 - left) / scaleX
    const y = (clientY - corner.top - (corner.height - HEIGHT) / 2 - top) / scaleY
    camera.moveByUser(camera.centredOn({ x, y, width: 0, height: 0 }, camera.getSnapshot().zoom))
  }
  return (
    <div
      className="fathom-minimap"
      role="img"
      aria-label={t('minimap')}
      onPointerDown={(event) => {
        event.preventDefault()
        event.currentTarget.setPointerCapture(event.pointerId)
        go(event)
      }}
      onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && go(event)}
    >
      <svg width={WIDTH} height={HEIGHT} aria-hidden>
        <g transform={`translate(${left} ${top}) scale(${scaleX} ${scaleY})`}>
          {shapes}
          {chosen && <path data-kind="selected" d={outline([chosen])} />}
        </g>
      </svg>
      <div ref={lens} />
    </div>
  )
}
