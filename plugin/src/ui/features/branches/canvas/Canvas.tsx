/**
 * The surface that pans and zooms.
 *
 * Only the cards near the screen are drawn. Panning changes a transform and draws none: what comes
 * into view has a stand-in until the camera rests.
 */

import {
  type CSSProperties,
  type ReactElement,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
} from 'react'
import { useStore } from '../../../kit/store.ts'
import { Card } from '../cards/Card.tsx'
import type { Desk } from '../state/controller.ts'
import { pathTo, withDescendants } from '../state/nodes.ts'
import { useText } from '../text.ts'
import { Controls } from './Controls.tsx'
import { Edges } from './Edges.tsx'
import { steerBy } from './gestures.ts'
import { overlap } from './layout.ts'
import { Minimap } from './Minimap.tsx'
import { Overview } from './Overview.tsx'
import { StandIns } from './Placeholders.tsx'
import { detailAt, useRestingScene } from './viewport.ts'

export function Canvas({ desk }: { desk: Desk }): ReactElement {
  const { t } = useText()
  const { board } = desk
  const { camera } = board
  const { layout, selected, focused, open, cardWidth } = useStore(board)
  const { ready, composing } = useStore(desk)
  const surface = useRef<HTMLDivElement>(null)
  const panned = useRef<HTMLDivElement>(null)
  const scaled = useRef<HTMLDivElement>(null)
  const { area, detail } = useRestingScene(camera)

  useLayoutEffect(() => {
    const [element, outer, inner] = [surface.current, panned.current, scaled.current]
    if (!element || !outer || !inner) return
    desk.canvas = element
    // Two elements, so that panning reuses what was painted and zooming paints it sharp.
    const unsubscribe = camera.subscribe(() => {
      const { x, y, zoom } = camera.getSnapshot()
      outer.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px)`
      inner.style.scale = `${zoom}`
      inner.toggleAttribute('data-afar', detailAt(zoom) === 'block')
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
          <div
            ref={scaled}
            className="fathom-tree-scaled"
            data-detail={detail}
            style={{ '--fathom-card-width': `${cardWidth}px` } as CSSProperties}
          >
            {ready && <Edges layout={layout} path={path} />}
            {ready && <StandIns board={board} drawn={area} />}
            {boxes
              .filter((box) => overlap(box, area) || box.node === selected)
              .map(({ node, column, x, y, height }) => (
                <Card
                  key={node.id}
                  desk={desk}
                  node={node}
                  column={column}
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
          {ready && (
            <Overview board={board} layout={layout} selected={selected} path={path} kin={kin} />
          )}
        </div>
      </div>
      {ready && <Controls desk={desk} />}
      {ready && <Minimap board={board} />}
    </div>
  )
}
