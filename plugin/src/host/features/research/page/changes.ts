/** Passes on what happens to runs. The engine watches only while a page listens, once for all. */

import type { ResearchEvent } from '../../../../shared/research-events.ts'
import type { RunParams, RunView } from '../../../../wire/research.ts'
import type { RpcError } from '../../../engine/rpc.ts'
import type { Fathom } from '../../../feature.ts'
import { currentValues } from '../settings.ts'

export function offerChanges({ ctx, engine, events, settings }: Fathom): void {
  const readers = new Set<(event: ResearchEvent) => void>()
  let watch: AbortController | undefined
  let isWatching = false

  const tell = (event: ResearchEvent): void => {
    for (const send of readers) send(event)
  }
  const stop = (): void => {
    watch?.abort()
    watch = undefined
    isWatching = false
  }
  const restart = (): void => {
    stop()
    if (readers.size === 0) return
    watch = new AbortController()
    const { signal } = watch
    engine
      .request('research/watch', { settings: currentValues(settings) }, signal)
      .catch(({ code, message }: RpcError) => {
        if (signal.aborted) return
        stop()
        tell({ type: 'failed', code, error: message })
      })
  }

  ctx.on('loader/volatile-update', restart)
  engine.onNotification('$/started', restart)
  engine.onNotification('research/watching', () => {
    isWatching = watch !== undefined
    tell({ type: 'watching' })
  })
  engine.onNotification<RunView>('research/changed', (view) => tell({ type: 'changed', view }))
  engine.onNotification<RunParams>('research/removed', ({ dir }) => tell({ type: 'removed', dir }))
  events.offer('research', (send) => {
    readers.add(send)
    if (isWatching) send({ type: 'watching' } satisfies ResearchEvent)
    else if (!watch) restart()
    return () => {
      readers.delete(send)
      if (readers.size === 0) stop()
    }
  })
}
