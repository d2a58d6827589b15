/** Reads the results of the host's `web_search` and `web_fetch`. */

import type { TaskEvent } from '../../wire/research.ts'
import {
  type Call,
  type CallResult,
  textOf,
  type WebFetchResult,
  type WebSearchResult,
} from '../agents/dsh.ts'

/** What the host writes around a page, none of which may be quoted as the page's own words. */
const HOST_WORDS = [
  /^Fetched .*\n\nExternal web content follows\..*\n\n/,
  /^\[HTML content omitted: .*\]/,
  /\n\n\(.* Full formatted result stored at: .*\)$/,
  /\n\n\(Content truncated\. .*\)$/,
]

export function receivedEvent(
  { callId: call, name, arguments: args }: Call,
  result: CallResult,
): TaskEvent {
  if (result.isError) return { type: 'failed', call, message: result.error.message }
  if (name === 'web_search') {
    return { type: 'search', call, hits: (result.value as WebSearchResult).sources }
  }
  const { url: finalUrl, statusCode: status, body } = result.value as WebFetchResult
  const title = body.kind === 'html' ? titleOf(body.content) : undefined
  const { url } = args as { url: string }
  return { type: 'page', call, url, finalUrl, status, title, text: pageText(result) }
}

/** A result as a program gets it. A page is the text that is stored as evidence, never its HTML. */
export function programValue(tool: string, result: CallResult & { isError: false }): unknown {
  if (tool !== 'web_fetch') return result.value
  return { ...(result.value as WebFetchResult), body: { kind: 'text', content: pageText(result) } }
}

function pageText({ content }: CallResult): string {
  return HOST_WORDS.reduce((text, words) => text.replace(words, ''), textOf(content))
}

/** Still with its character references, which the evidence store decodes. */
function titleOf(html: string): string | undefined {
  return /<title[^<>]{0,200}>([^<]{1,1000})</i.exec(html)?.[1]
}
