/** Calls to the engine's research methods. */

import { useCallback, useEffect, useState } from 'react'
import type { ResearchMethods } from '../../../../wire/research.ts'
import { pageLanguage } from '../../../i18n/language.ts'
import { call } from '../../../kit/api.ts'
import { useStore } from '../../../kit/store.ts'

type Method = keyof ResearchMethods
type Params<M extends Method> = ResearchMethods[M]['params']
type Result<M extends Method> = ResearchMethods[M]['result']

export function research<M extends Method>(
  method: M,
  params: Params<M>,
  signal?: AbortSignal,
): Promise<Result<M>> {
  return call(`research/${method}`, params, signal)
}

export interface Reply<Value> {
  value?: Value
  error?: Error
  retry(): void
}

/** What a method gives. When only `revision` changes, the last value stays until the next is here. */
export function useReply<M extends Method>(
  method: M,
  params: Params<M>,
  revision?: unknown,
): Reply<Result<M>> {
  const asked = JSON.stringify(params)
  const [reply, setReply] = useState<{ asked: string; value?: Result<M>; error?: Error }>()
  const [attempt, setAttempt] = useState(0)
  const language = useStore(pageLanguage)
  // biome-ignore lint/correctness/useExhaustiveDependencies: the last three are there to fetch again.
  useEffect(() => {
    const stale = new AbortController()
    research(method, JSON.parse(asked), stale.signal).then(
      (value) => stale.signal.aborted || setReply({ asked, value }),
      (error) => stale.signal.aborted || setReply({ asked, error }),
    )
    return () => stale.abort()
  }, [method, asked, revision, attempt, language])
  const retry = useCallback(() => setAttempt((last) => last + 1), [])
  return { ...(reply?.asked === asked && reply), retry }
}

export interface Action {
  /** Does `work`, unless earlier work is still under way, and keeps its failure. */
  run(work: () => unknown): void
  busy: boolean
  error: Error | undefined
}

export function useAction(): Action {
  const [busy, setBusy] = useState(false)
  const [error, setError] = useState<Error>()
  const run = async (work: () => unknown): Promise<void> => {
    if (busy) return
    setBusy(true)
    setError(undefined)
    try {
      await work()
    } catch (failure) {
      setError(failure as Error)
    } finally {
      setBusy(false)
    }
  }
  return { run, busy, error }
}
