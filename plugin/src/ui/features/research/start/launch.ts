/** Starts the run that the form describes, once it is known which of its files can be read. */

import { useEffect, useRef, useState } from 'react'
import type { RunRequest } from '../../../../wire/research.ts'
import { addTypedPaths } from '../files/Files.tsx'
import { checked, references, remove, type Unread, unreadOf } from '../files/list.ts'
import { lines } from '../format.ts'
import { type Settings, useSettings } from '../host.ts'
import { type Action, research, useAction } from '../state/client.ts'
import { draft } from '../state/draft.ts'
import { goTo } from '../state/route.ts'
import type { Key } from '../text/index.ts'

export interface Launch extends Pick<Action, 'busy' | 'error'> {
  /** Waits for the checks, and starts unless they leave something `unread`. */
  begin(): void
  isWaiting: boolean
  /** What the user must agree to do without. */
  unread: Unread[]
  /** Starts in spite of that. */
  goOn(): void
  cancel(): void
}

export function useLaunch(): Launch {
  const settings = useSettings()
  const action = useAction()
  const [isWaiting, setWaiting] = useState(false)
  const [unread, setUnread] = useState<Unread[]>([])
  const wait = useRef<AbortController>()
  const cancel = (): void => {
    wait.current?.abort()
    setUnread([])
  }
  // No tokens are spent for a user who has gone elsewhere while the checks ran.
  useEffect(() => () => wait.current?.abort(), [])

  const begin = async (): Promise<void> => {
    addTypedPaths()
    wait.current = new AbortController()
    const { signal } = wait.current
    const cancelled = new Promise<undefined>((end) => {
      signal.addEventListener('abort', () => end(undefined))
    })
    setWaiting(true)
    const found = await Promise.race([cancelled, findUnread(settings, signal)]).finally(() =>
      setWaiting(false),
    )
    if (found?.length === 0) await start(settings)
    else if (found) setUnread(found)
  }
  return {
    ...{ busy: action.busy, error: action.error, isWaiting, unread, cancel },
    begin: () => action.run(begin),
    goOn: () => action.run(() => start(settings)),
  }
}

async function findUnread(settings: Settings | undefined, signal: AbortSignal): Promise<Unread[]> {
  const hasSaved = settings?.referenceEnabled && settings.referencePaths.trim() !== ''
  const useContext = hasSaved && draft.getSnapshot().useContext
  const saved = useContext
    ? unreadOf((await research('checkFiles', { paths: [], useContext }, signal)).files)
    : []
  const given = (await checked()).flatMap(({ unread }) => unread)
  if (settings?.referenceEnabled === false) {
    return references
      .getSnapshot()
      .all.map(({ name }) => ({ name, reason: 'files.off' satisfies Key }))
  }
  return [...saved, ...given]
}

async function start(settings: Settings | undefined): Promise<void> {
  const form = draft.getSnapshot()
  const { topic, purpose, depth, review, useContext, from, adaptive } = form
  const { clarify = adaptive, planReview = adaptive, rounds = settings?.deepsearchRounds } = form
  const given = references.getSnapshot().all
  const request: RunRequest = {
    ...(adaptive ? { kind: 'deep_research', depth } : { kind: 'deepsearch', rounds }),
    ...{ topic, purpose, clarify, planReview, review, useContext },
    ...(from && { context: { sessionId: from.sessionId, turn: from.turn } }),
    questions: lines(form.questions),
    referencePaths: given.flatMap(({ outcome }) => outcome?.paths ?? []),
  }
  const { card } = await research('start', request)
  draft.update({ topic: '', purpose: '', questions: '', from: undefined })
  for (const { key } of given) remove(key)
  goTo({ dir: card.dir }, 'deep')
}
