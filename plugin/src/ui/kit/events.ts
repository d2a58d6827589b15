/**
 * The page's end of the one event stream (`host/http/events.ts`).
 *
 * It is open only while something listens and the page is visible: a browser's six connections to
 * a host are shared by all its tabs. It connects anew whenever a listener comes, so each listener
 * gets its topic's first event, and must expect that event again at any time.
 */

import { LANGUAGE_PARAMETER } from '../../shared/language.ts'
import type { Dispose } from '../dsh/types.ts'
import { pageLanguage } from '../i18n/language.ts'
import { Cell } from './store.ts'

const RETRY_MS = 2000

/** True from a failure of the stream until it is open again. */
export const disconnected = new Cell(false)

const listeners = new Set<{ topic: string; onEvent(event: never): void }>()
let stream: EventSource | undefined
let timer: number | undefined

// Each topic's first event then has its listeners fetch what they show, in the new language.
pageLanguage.subscribe(reconnect)

export function listen<Event>(topic: string, onEvent: (event: Event) => void): Dispose {
  const listener = { topic, onEvent }
  listeners.add(listener)
  document.addEventListener('visibilitychange', reconnect)
  reconnect()
  return () => {
    listeners.delete(listener)
    if (!topics().has(topic)) reconnect()
    if (listeners.size === 0) document.removeEventListener('visibilitychange', reconnect)
  }
}

function topics(): Set<string> {
  return new Set([...listeners].map(({ topic }) => topic))
}

/** Not at once, so that the components of one render share a connection. */
function reconnect(): void {
  connectIn(0)
}

function connectIn(ms: number): void {
  stream?.close()
  clearTimeout(timer)
  timer = window.setTimeout(connect, ms)
}

function connect(): void {
  if (listeners.size === 0 || document.hidden) return
  const query = new URLSearchParams([...topics()].map((topic) => ['topic', topic]))
  query.set(LANGUAGE_PARAMETER, pageLanguage.getSnapshot())
  stream = new EventSource(`api/fathom/events?${query}`)
  stream.onopen = () => disconnected.set(false)
  stream.onmessage = ({ data }) => {
    const { topic, event } = JSON.parse(data)
    for (const listener of listeners) if (listener.topic === topic) listener.onEvent(event as never)
  }
  // The browser's own retrying ends at the first refusal, as from a host that is still starting.
  stream.onerror = () => {
    disconnected.set(true)
    connectIn(RETRY_MS)
  }
}
