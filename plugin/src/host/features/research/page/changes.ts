/** Passes on what happens to runs. The engine watches only while a page listens, once for all. */

import type { ResearchEvent } from '../../../../shared/research-events.ts'
import type { RunParams, RunView } from '../../../../wire/research.ts'
import { noticeOf } from '../../../engine/rpc.ts'
import type { Fathom } from '../../../feature.ts'
import { codeOf, type Notice } from '../../../wording.ts'
import { currentValues } from '../settings.ts'

export function publishChanges({ ctx, engine, events, settings }: Fathom): void {
  const subscribers = new Set<(event: ResearchEvent<Notice>) => void>()
  let watch: AbortController | undefined
  let isWatching = false

  const publish = (event: ResearchEvent<Notice>): void => {
    for (const send of subscribers) send(event)
  }
  const stop = (): void => {
    watch?.abort()
    watch = undefined
    isWatching = false
  }
  const restart = (): void => {
    stop()
    if (subscribers.size === 0) return
    watch = new AbortController()
    const { signal } = watch
    engine
      .request('research/watch', { settings: currentValues(settings) }, signal)
      .catch((failure: unknown) => {
        if (signal.aborted) return
        stop()
        const error = noticeOf(failure)
        publish({ type: 'failed', code: codeOf(error), error })
      })
  }

  ctx.on('loader/volatile-update', restart)
  engine.onNotification('$/started', restart)
  engine.onNotification('research/watching', () => {
    isWatching = watch !== undefined
    publish({ type: 'watching' })
  })
  engine.onNotification<RunView>('research/changed', (view) => publish({ type: 'changed', view }))
  engine.onNotification<RunParams>('research/removed', ({ dir }) =>
    publish({ type: 'removed', dir }),
  )
  events.addSource('research', (send) => {
    subscribers.add(send)
    if (isWatching) send({ type: 'watching' } satisfies ResearchEvent)
    else if (!watch) restart()
    return () => {
      subscribers.delete(send)
      if (subscribers.size === 0) stop()
    }
  })
}
