/**
 * Plain text in the place of each card that comes into view while the user pans.
 *
 * Adding any element to the conversation makes Chromium restyle all of it, because of the host's
 * `:has()` rules, and that alone takes longer than a frame. So these elements are reused, and only
 * their text and position change.
 */

import { memo, type ReactElement, useRef } from 'react'
import { excerpt } from '../../../kit/excerpt.ts'
import { useStore } from '../../../kit/store.ts'
import type { ViewState } from '../state/view-state.ts'
import { type Box, overlap, type Rect } from './layout.ts'
import { useLiveViewport } from './viewport.ts'

/** The pool grows by so many at once. */
const BATCH = 48
/** An element that becomes empty is restyled like one that is added. */
const BLANK = ' '

export function Placeholders({
  viewState,
  drawn,
}: {
  viewState: ViewState
  drawn: Rect
}): ReactElement {
  const { layout, selected } = useStore(viewState)
  const { area, detail } = useLiveViewport(viewState.camera)
  const pool = useRef<(Box | undefined)[]>([])

  const isWanted = (box: Box): boolean =>
    overlap(box, area) && !overlap(box, drawn) && box.node !== selected
  const wanted = new Set([...layout.boxes.values()].filter(isWanted))
  const size = Math.max(
    Math.ceil((wanted.size + 1) / BATCH) * BATCH,
    wanted.size && pool.current.length,
  )
  const kept = Array.from({ length: size }, (_, at) => {
    const box = pool.current[at]
    return box && wanted.delete(box) ? box : undefined
  })
  const arriving = wanted.values()
  pool.current = kept.map((box) => box ?? arriving.next().value)

  return (
    <div className="fathom-stand-ins" data-size={detail} aria-hidden>
      {pool.current.map((box, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the elements are a pool, reused by index.
        <Placeholder key={at} box={box} />
      ))}
    </div>
  )
}

const Placeholder = memo(({ box }: { box: Box | undefined }): ReactElement => {
  if (!box) return <div style={{ display: 'none' }}>{BLANK}</div>
  const { node, x, y, height } = box
  const text = node.kind === 'head' ? node.line.label : (node.turn?.[node.kind] ?? '')
  return (
    <div data-stands-for={node.kind} style={{ left: x, top: y, height }}>
      {excerpt(text) || BLANK}
    </div>
  )
})
