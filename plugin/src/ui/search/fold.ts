/**
 * How much of the list to draw. Laying out text is most of a keystroke's time, so while the user
 * types, the conversations below the fold are only an empty box.
 */

import { type RefObject, useEffect, useRef, useState } from 'react'
import type { Choice } from './choice.ts'
import type { Found } from './model.ts'

/** After this long without a key, the user has probably stopped typing. */
export const TYPING_PAUSE_MS = 350
/** The least heights in results.css. */
const HEADING_PX = 32
const ROW_PX = 28

export interface Fold {
  drawn: Choice[][]
  /** The height of what is left out. */
  restPx: number
  drawAll(): void
}

export function useFold(list: RefObject<HTMLElement>, found: Found, isBrowsing: boolean): Fold {
  const [wholeFor, setWholeFor] = useState<string>()
  const { query, groups } = found
  useEffect(() => {
    const timer = setTimeout(() => setWholeFor(query), TYPING_PAUSE_MS)
    return () => clearTimeout(timer)
  }, [query])

  const listPx = useRef(innerHeight)
  useEffect(() => {
    const sizes = new ResizeObserver(([entry]) => {
      if (entry) listPx.current = entry.target.clientHeight
    })
    if (list.current) sizes.observe(list.current)
    return () => sizes.disconnect()
  }, [list])

  const roomPx = isBrowsing || wholeFor === query ? Number.POSITIVE_INFINITY : listPx.current
  const fold: Fold = { drawn: [], restPx: 0, drawAll: () => setWholeFor(query) }
  let top = 0
  for (const group of groups) {
    const height = HEADING_PX + group.length * ROW_PX
    if (top < roomPx) fold.drawn.push(group)
    else fold.restPx += height
    top += height
  }
  return fold
}
