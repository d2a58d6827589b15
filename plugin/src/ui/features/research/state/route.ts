/** Where the user is on the page, and what they have typed. Both outlive a reload of the tab. */

import type { Exchange } from '../../../kit/links.ts'
import { Cell, useStore } from '../../../kit/store.ts'

export const TABS = ['deep', 'agent', 'history', 'settings'] as const
export type Tab = (typeof TABS)[number]

export interface OpenRun {
  dir: string
  /** By default, the report of a finished run and the progress of any other. */
  view?: 'report' | 'progress'
  /** By default, the last report. */
  file?: string
  /** The quote whose stored page is open. */
  evidence?: string
}

export interface Draft {
  topic: string
  purpose: string
  questions: string
  /** Paths that are typed, and not yet in the list of files. */
  references: string
  /** The answer that the run starts from, with the start of its question and text. */
  from?: Exchange | undefined
  adaptive: boolean
  /** By default, as the settings say. */
  rounds?: number
  depth: number
  /** By default, on for an adaptive run. */
  clarify?: boolean
  planReview?: boolean
  review: boolean
  useContext: boolean
  /** Of the agent search. */
  question: string
  /** Method notes that are not saved yet. */
  notes?: string
}

export class Remembered<T extends object> extends Cell<T> {
  constructor(name: string, initial: T) {
    const key = `fathom.research.${name}.v1`
    super({ ...initial, ...attempt(() => JSON.parse(sessionStorage.getItem(key) ?? '{}')) })
    this.subscribe(() =>
      attempt(() => sessionStorage.setItem(key, JSON.stringify(this.getSnapshot()))),
    )
  }

  update(change: Partial<T>): void {
    this.set({ ...this.getSnapshot(), ...change })
  }
}

function attempt<T>(access: () => T): T | undefined {
  try {
    return access()
  } catch {
    // Storage is switched off or full. The page works without it, until it is reloaded.
    return undefined
  }
}

export const place = new Remembered<{
  tab: Tab
  /** Each tab keeps its own run open. */
  runs: Partial<Record<Tab, OpenRun>>
  /** Whether the full page is showing. */
  showing: boolean
}>('place', { tab: 'deep', runs: {}, showing: false })

export const draft = new Remembered<Draft>('draft', {
  topic: '',
  purpose: '',
  questions: '',
  references: '',
  adaptive: false,
  depth: 2,
  review: false,
  useContext: true,
  question: '',
})

/** Opens `run` in a tab, or without one goes back to the tab's own screen. */
export function goTo(run: OpenRun | undefined, tab = place.getSnapshot().tab): void {
  place.update({ tab, runs: { ...place.getSnapshot().runs, [tab]: run } })
}

const replies = new Remembered<Record<string, unknown>>('replies', {})

/** Like `useState`, for what is typed into a run's question. It outlives a visit to another tab. */
export function useReplyDraft<T>(key: string, initial: T): [T, (next: T) => void] {
  const kept = useStore(replies)[key] as T | undefined
  return [kept ?? initial, (next) => replies.update({ [key]: next })]
}
