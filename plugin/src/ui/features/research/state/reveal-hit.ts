/** How the search dialog sends the user to a passage of a run. */

import { type RefObject, useEffect } from 'react'
import type { RunHit, RunResult } from '../../../../wire/search.ts'
import { findWords, highlight } from '../../../kit/highlight.ts'
import { Cell, useStore } from '../../../kit/store.ts'
import { goTo } from './route.ts'

/** Shows the full page. It is empty unless that has started. */
export const showPage = new Cell<(() => void) | undefined>(undefined)

/** The passage that a reader is to show, until the user's next click or Esc. */
const hitToReveal = new Cell<{ dir: string; hit: RunHit } | undefined>(undefined)

/** Opens the run, at `hit` if there is one. False if there is no page to do that. */
export function revealHit({ dir }: RunResult, hit: RunHit | undefined): boolean {
  const show = showPage.getSnapshot()
  if (!show) return false
  const { file, evidence } = hit ?? {}
  hitToReveal.set(hit && file ? { dir, hit } : undefined)
  goTo(file ? { dir, view: 'report', file } : { dir, evidence: evidence ?? undefined }, 'history')
  show()
  return true
}

/** Has the reader of this report `show` the passage that was found in it, and marks the words. */
export function useRevealHit(
  report: { dir: string; file: string },
  pane: RefObject<HTMLElement>,
  show: (selector: string) => void,
): void {
  const wanted = useStore(hitToReveal)
  const hit = wanted?.dir === report.dir && wanted.hit.file === report.file ? wanted.hit : undefined
  // biome-ignore lint/correctness/useExhaustiveDependencies: once for each hit.
  useEffect(() => {
    if (!hit || !pane.current) return
    show(selectorOf(hit, pane.current))
    const unmark = highlight('fathom-report', pane.current, hit.words)
    const ended = new AbortController()
    const { signal } = ended
    const end = (): void => hitToReveal.set(undefined)
    addEventListener('pointerdown', end, { signal })
    addEventListener('keydown', ({ key }) => key === 'Escape' && end(), { signal })
    return () => {
      ended.abort()
      unmark()
    }
  }, [hit])
}

/** The claim of the passage that has the words, or else its first, or else its heading. */
function selectorOf({ claim, heading, words }: RunHit, pane: HTMLElement): string {
  if (claim === null) return heading ? `[data-heading="${heading}"]` : 'h1'
  const passage = pane.querySelector(`[data-claim="${claim}"]`)?.closest('p, li, tr')
  const claims = [...(passage?.querySelectorAll<HTMLElement>('[data-claim]') ?? [])]
  const matching = claims.find((element) => findWords(element, words).length > 0)
  return `[data-claim="${matching?.dataset.claim ?? claim}"]`
}
