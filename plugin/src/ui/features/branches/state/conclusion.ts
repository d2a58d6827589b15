/** The summary that is being written for one tree. It goes on while the user is elsewhere. */

import type { Retry } from '../../../../wire/branches.ts'
import { call } from '../../../kit/api.ts'
import { Cell } from '../../../kit/store.ts'
import { failure } from './failure.ts'
import { Unsent } from './unsent.ts'

interface State {
  /** The branch that is being summed up. */
  writing?: string
  retry?: Retry
  failed?: { session: string; error: Error }
}

/** News of a summary whose Tree View is not showing. */
export const summaryNews = new Cell<'summaryReady' | 'summaryFailed' | undefined>(undefined)

const trees = new Map<string, Conclusion>()

export class Conclusion extends Cell<State> {
  isShown = false
  private request: AbortController | undefined

  static of(root: string): Conclusion {
    const conclusion = trees.get(root) ?? new Conclusion(root)
    trees.set(root, conclusion)
    return conclusion
  }

  private constructor(private readonly root: string) {
    super({})
  }

  /** Leaves the summary among what is unsent. True if it came and the user has only waited for it. */
  async write(session: string): Promise<boolean> {
    this.stop()
    const request = new AbortController()
    this.request = request
    const { signal } = request
    let hasWaited = true
    const onInput = (): void => {
      hasWaited = false
    }
    for (const type of ['keydown', 'pointerdown', 'beforeinput']) {
      addEventListener(type, onInput, { signal, capture: true })
    }
    this.set({ writing: session })
    try {
      const text = await call<string>('tree/summarize', { session }, signal)
      Unsent.of(this.root).keepSummary(session, text)
      this.stop()
      if (!this.isShown) summaryNews.set('summaryReady')
      return hasWaited && this.isShown
    } catch (error) {
      if (signal.aborted) return false
      this.stop()
      this.set({ failed: { session, error: failure('bringBack', error as Error) } })
      if (!this.isShown) summaryNews.set('summaryFailed')
      return false
    }
  }

  waits(session: string, retry: Retry): void {
    if (this.getSnapshot().writing === session) this.set({ writing: session, retry })
  }

  stop(): void {
    this.request?.abort()
    this.set({})
  }
}
