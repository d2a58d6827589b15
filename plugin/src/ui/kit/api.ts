/** Calls to the plugin's own routes. */

import { useEffect, useState } from 'react'
import { LANGUAGE_HEADER } from '../../shared/language.ts'
import { pageLanguage } from '../i18n/language.ts'
import { useStore } from './store.ts'
import { words } from './text.ts'

/** An error from a route, with its stable code. The message is in the page's language. */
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
  const post = body && { method: 'POST', body: JSON.stringify(body) }
  const headers = {
    [LANGUAGE_HEADER]: pageLanguage.getSnapshot(),
    ...(body && { 'content-type': 'application/json' }),
  }
  const unreachable = (error: unknown): never => {
    throw signal?.aborted ? error : new ApiError('UNREACHABLE', words.t('unreachable'))
  }
  // A relative path keeps working behind a proxy that adds a prefix.
  const response = await fetch(`api/fathom/${route}`, { ...post, headers, signal }).catch(
    unreachable,
  )
  if (response.ok) return response.json().catch(unreachable)
  // The host's own errors are plain text.
  const { code, error } = (await response.json().catch(() => null)) ?? {}
  throw new ApiError(code ?? 'HTTP', error ?? words.t('badAnswer', { status: response.status }))
}

/** The list that a GET route gives, fetched again when `revision` or the language changes. */
export function useList<Item>(route: string, revision?: unknown): Item[] {
  const [items, setItems] = useState<Item[]>([])
  const language = useStore(pageLanguage)
  // biome-ignore lint/correctness/useExhaustiveDependencies: the last two are there to fetch again.
  useEffect(() => {
    const stale = new AbortController()
    // These lists only add to a view, which reports an unreachable host by itself.
    call<Item[]>(route, undefined, stale.signal).then(setItems, () => {})
    return () => stale.abort()
  }, [route, revision, language])
  return items
}
