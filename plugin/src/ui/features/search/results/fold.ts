/**
 * How much of the list to draw. Laying out text is most of a keystroke's time, so while the user
 * types, the conversations below the fold are only an empty box.
 */

import { type RefObject, useEffect, useRef } from 'react'
import type { Choice } from '../state/rows.ts'

/** The least heights in results.css. */
const HEADING_PX = 38
const MORE_PX = 24
const HIT_PX = 30
const LINE_PX = 20
/** In a narrower list, a snippet that the engine had to cut takes a second line. */
const WRAPS_BELOW_PX = 600

export interface Fold {
  drawn: Choice[][]
  /** The height of what is left out. */
  restPx: number
}

export function useFold(list: RefObject<HTMLElement>, groups: Choice[][], isTyping: boolean): Fold {
  const listSize = useRef({ width: innerWidth, height: innerHeight })
  useEffect(() => {
    const sizes = new ResizeObserver(([entry]) => {
      if (!entry) return
      listSize.current = { width: entry.target.clientWidth, height: entry.target.clientHeight }
    })
    if (list.current) sizes.observe(list.current)
    return () => sizes.disconnect()
  }, [list])
  if (!isTyping) return { drawn: groups, restPx: 0 }

  const heightOf = ({ hit, unlisted }: Choice): number => {
    const wraps = listSize.current.width < WRAPS_BELOW_PX && hit?.snippet.endsWith('…')
    return unlisted ? MORE_PX : HIT_PX + (wraps ? LINE_PX : 0)
  }
  const fold: Fold = { drawn: [], restPx: 0 }
  let top = 0
  for (const group of groups) {
    const height = group.reduce((sum, row) => sum + heightOf(row), HEADING_PX)
    if (top < listSize.current.height) fold.drawn.push(group)
    else fold.restPx += height
    top += height
  }
  return fold
}
