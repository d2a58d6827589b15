/** Runs and lists of runs that keep themselves current. */

import { useEffect, useMemo, useRef, useState } from 'react'
import type { ResearchEvent } from '../../../../shared/research-events.ts'
import type { HistoryParams, RunCard, RunHistory, RunView } from '../../../../wire/research.ts'
import type { Dispose } from '../../../dsh/types.ts'
import { ApiError } from '../../../kit/api.ts'
import { listen } from '../../../kit/events.ts'
import { Cell } from '../../../kit/store.ts'
import { type Reply, useReply } from './client.ts'

/** Why the engine tells of no changes. */
export const watchFailure = new Cell<ApiError | undefined>(undefined)

const hearers = new Set<(event: ResearchEvent) => void>()
let unlisten: Dispose | undefined

/** Also for what the page has just done itself, which the engine tells a moment later. */
export function announce(event: ResearchEvent): void {
  if (event.type === 'failed') watchFailure.set(new ApiError(event.code, event.error))
  if (event.type === 'watching') watchFailure.set(undefined)
  for (const hear of hearers) hear(event)
}

/** All components share one listener, because each new one makes the stream connect again. */
export function useEvents(hear?: (event: ResearchEvent) => void): void {
  const latest = useRef(hear)
  latest.current = hear
  useEffect(() => {
    const hearer = (event: ResearchEvent): void => latest.current?.(event)
    hearers.add(hearer)
    unlisten ??= listen('research', announce)
    return () => {
      hearers.delete(hearer)
      if (hearers.size > 0) return
      unlisten?.()
      unlisten = undefined
    }
  }, [])
}

/**
 * One run; give the component a `key` of `dir`. What was heard outranks what was fetched: it may be
 * older, but only if another event is on its way.
 */
export function useRun(dir: string): Reply<RunView> {
  const fetched = useReply('state', { dir })
  const [heard, setHeard] = useState<{ view: RunView; outdates?: Reply<RunView> }>()
  useEvents((event) => {
    if (event.type === 'changed' && event.view.card.dir === dir) setHeard({ view: event.view })
    if (event.type === 'watching' || (event.type === 'removed' && event.dir === dir)) {
      // Changes may have been missed, so what was heard stands only until the next reply.
      setHeard((last) => last && { ...last, outdates: fetched })
      fetched.retry()
    }
  })
  const { outdates = fetched } = heard ?? {}
  const isOvertaken = outdates.value !== fetched.value || outdates.error !== fetched.error
  return heard && !isOvertaken ? { value: heard.view, retry: fetched.retry } : fetched
}

/** A list of runs. The engine decides which are in it; events only keep their cards current. */
export function useHistory(params: HistoryParams): Reply<RunHistory> {
  const fetched = useReply('history', params)
  const [heard, setHeard] = useState<Record<string, RunCard>>({})
  useEvents((event) => {
    if (event.type === 'changed') {
      const { card } = event.view
      setHeard((last) => ({ ...last, [card.dir]: card }))
      if (heard[card.dir]?.status !== card.status) fetched.retry()
    } else if (event.type !== 'failed') {
      setHeard({})
      fetched.retry()
    }
  })
  const list = fetched.value
  const value = useMemo(
    () => list && { ...list, runs: list.runs.map((card) => heard[card.dir] ?? card) },
    [list, heard],
  )
  return { ...fetched, value }
}

/** How long a run has been going, ticking between events. */
export function useElapsed(card: RunCard): number {
  const [tick, setTick] = useState({ card, ms: 0 })
  useEffect(() => {
    if (card.status !== 'running') return
    const since = Date.now()
    const timer = setInterval(() => setTick({ card, ms: Date.now() - since }), 1000)
    return () => clearInterval(timer)
  }, [card])
  return card.ms + (tick.card === card ? tick.ms : 0)
}
