/** The host's search and fetch. The engine asks for a page here only once its guard has passed the address. */

import type { HostPage, WebHit } from '../../../wire/research.ts'
import { service } from '../../dsh/helpers.ts'
import { onBehalfOf } from '../../dsh/initiator.ts'
import type { Outcome } from '../../dsh/models.ts'
import type { Scope } from '../../dsh/types.ts'
import { messageOf } from '../../engine/rpc.ts'

const RESULTS = 8

export async function search(
  ctx: Scope,
  { query, provider }: { query: string; provider: string },
  signal: AbortSignal,
): Promise<Outcome<WebHit[]>> {
  const web = service(ctx, 'web')
  try {
    const { sources } = await onBehalfOf(ctx, provider, () =>
      web.search({ query, maxResults: RESULTS }, signal),
    )
    return { value: sources }
  } catch (error) {
    // The lines after the first are advice for a model.
    const [message = ''] = messageOf(error).split('\n')
    return { failure: { code: (error as { code?: string }).code ?? 'HOST_ERROR', message } }
  }
}

/** The id of the provider that the host would fetch with, chosen as the host chooses it. */
export function fetchProvider(ctx: Scope): string | null {
  return ctx.get('web')?.config?.fetchProvider?.get() ?? process.env.DSH_WEB_FETCH_PROVIDER ?? null
}

export async function fetchPage(
  ctx: Scope,
  { url, provider }: { url: string; provider: string },
  signal: AbortSignal,
): Promise<HostPage> {
  const page = await onBehalfOf(ctx, provider, () => service(ctx, 'web').fetch({ url }, signal))
  return { url: page.url, status: page.statusCode, ...page.body, truncated: page.truncated }
}
