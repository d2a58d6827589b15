/** Calls to the plugin's own routes. */

import { useEffect, useState } from 'react'

/** An error from a route, with the engine's stable code if it has one. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message)
  }
}

/** GETs `api/fathom/<route>`, or POSTs `body` to it. */
export async function call<Reply>(
  route: string,
  body?: object,
  signal?: AbortSignal,
): Promise<Reply> {
  const post = body && {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  }
  // A relative path keeps working behind a proxy that adds a prefix.
  const response = await fetch(`api/fathom/${route}`, { ...post, signal })
  if (response.ok) return response.json()
  // The host's own errors are plain text.
  const failure = await response.json().catch(() => ({}))
  throw new ApiError(failure.code ?? 'HTTP', failure.error ?? `HTTP ${response.status}`)
}

/** The list that a GET route gives, fetched again when `revision` changes. */
export function useList<Item>(route: string, revision?: unknown): Item[] {
  const [items, setItems] = useState<Item[]>([])
  // biome-ignore lint/correctness/useExhaustiveDependencies: `revision` is there to fetch again.
  useEffect(() => {
    const stale = new AbortController()
    // These lists only add to a view, which reports an unreachable host by itself.
    call<Item[]>(route, undefined, stale.signal).then(setItems, () => {})
    return () => stale.abort()
  }, [route, revision])
  return items
}
