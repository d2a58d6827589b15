/**
 * The surface that pans and zooms.
 *
 * Only the cards near the screen are drawn. Panning changes a transform and draws none: what comes
 * into view has a placeholder until the camera rests.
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
import type { TreeController } from '../state/controller.ts'
import { pathTo, withDescendants } from '../state/nodes.ts'
import { useText } from '../text.ts'
import { Controls } from './Controls.tsx'
import { Edges } from './Edges.tsx'
import { attachGestures } from './gestures.ts'
import { overlap } from './layout.ts'
import { Minimap } from './Minimap.tsx'
import { Overview } from './Overview.tsx'
import { Placeholders } from './Placeholders.tsx'
import { detailAt, useTargetViewport } from './viewport.ts'

export function Canvas({ controller }: { controller: TreeController }): ReactElement {
  const { t } = useText()
  const { viewState } = controller
  const { camera } = viewState
  const { layout, selected, focused, open, cardWidth } = useStore(viewState)
  const { ready, composing } = useStore(controller)
  const surface = useRef<HTMLDivElement>(null)
  const panned = useRef<HTMLDivElement>(null)
  const scaled = useRef<HTMLDivElement>(null)
  const { area, detail } = useTargetViewport(camera)

  useLayoutEffect(() => {
    const [element, outer, inner] = [surface.current, panned.current, scaled.current]
    if (!element || !outer || !inner) return
    controller.canvas = element
    // Two elements, so that panning reuses what was painted and zooming paints it sharp.
    const unsubscribe = camera.subscribe(() => {
      const { x, y, zoom } = camera.getSnapshot()
      outer.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px)`
      inner.style.scale = `${zoom}`
      inner.toggleAttribute('data-afar', detailAt(zoom) === 'block')
    })
    const resize = (): void =>
      controller.viewState.resize(element.clientWidth, element.clientHeight)
    const sizes = new ResizeObserver(resize)
    sizes.observe(element)
    resize()
    const release = attachGestures(element, camera)
    return () => {
      unsubscribe()
      release()
      sizes.disconnect()
    }
  }, [controller, camera])

  useLayoutEffect(() => {
    const cards = [...(scaled.current?.querySelectorAll<HTMLElement>('[data-measured]') ?? [])]
    const measure = (): void =>
      viewState.measure(cards.map((card) => [card.dataset.node ?? '', card.offsetHeight]))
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
  const related = useMemo(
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
            {ready && <Placeholders viewState={viewState} drawn={area} />}
            {boxes
              .filter((box) => overlap(box, area) || box.node === selected)
              .map(({ node, column, x, y, height }) => (
                <Card
                  key={node.id}
                  controller={controller}
                  node={node}
                  column={column}
                  x={x}
                  y={y}
                  height={detail === 'full' ? undefined : height}
                  detail={detail}
                  isOpen={open.has(node.id)}
                  isSelected={node === selected}
                  isDimmed={related ? !related.has(node) : false}
                />
              ))}
          </div>
          {ready && (
            <Overview
              viewState={viewState}
              layout={layout}
              selected={selected}
              path={path}
              related={related}
            />
          )}
        </div>
      </div>
      {ready && <Controls controller={controller} />}
      {ready && <Minimap viewState={viewState} />}
    </div>
  )
}
