/** The web in tests: a search service, and sites at `http://NAME.example/` behind the rig's proxy. */

import {
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
  STATUS_CODES,
} from 'node:http'
import { gzipSync } from 'node:zlib'
import { articlePage } from './site.ts'

export interface SearchResult {
  url: string
  title: string
  snippet: string
  date?: string
}

/** A response as it is sent: by default HTML, with status 200. */
export interface Reply {
  status?: number
  headers?: Record<string, string>
  body?: string | Uint8Array
}

/** What is at an address. A string is the text of an {@link articlePage}. */
export type Resource = string | Reply

type Answer = [status: number, body: object]

/** Only these addresses are served. */
export const isScripted = ({ protocol, host }: URL): boolean =>
  protocol === 'http:' && host.endsWith('.example')

export const redirect = (location: string): Reply => ({ status: 302, headers: { location } })

export const file = (type: string, body: string | Uint8Array): Reply => ({
  headers: { 'content-type': type },
  body,
})

export class ScriptedWeb {
  /** What the default `fetch` serves, by URL. */
  readonly pages = new Map<string, Resource>()
  /** What a search finds, or the HTTP status with which it fails. */
  search: (query: string) => Awaitable<SearchResult[] | { status: number }> = () => []
  fetch: (url: string, headers: IncomingHttpHeaders) => Awaitable<Resource> = (url) =>
    this.pages.get(url) ?? { status: 404 }
  /** The queries and URLs that were asked for, oldest first. */
  readonly searched: string[] = []
  readonly fetched: string[] = []
  /** The URLs that were asked of the provider `deepseek-fetch-api`, which a test may choose. */
  readonly fetchedByApi: string[] = []

  /** The host's default search is a model call, whose citations are the snippets. */
  async serveSearch({ messages }: any): Promise<Answer> {
    const query = messages[0].content[0].text.replace('Perform a web search for the query: ', '')
    this.searched.push(query)
    const found = await this.search(query)
    if (!Array.isArray(found)) return [found.status, { error: 'The search failed.' }]
    const type = 'web_search_result'
    const results = found.map(({ url, title, date }) => ({ type, url, title, page_age: date }))
    const citations = found.map(({ url, snippet }) => ({ url, cited_text: snippet }))
    const content = [
      { type: 'web_search_tool_result', content: results },
      { type: 'text', text: 'Here is what I found.', citations },
    ]
    return [200, { content }]
  }

  async servePage(url: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    this.fetched.push(url)
    const found = await this.fetch(url, request.headers)
    const reply = typeof found === 'string' ? { body: articlePage(url, found) } : found
    const { status = 200, headers, body = `<h1>${status} ${STATUS_CODES[status]}</h1>` } = reply
    const mayCompress = /\bgzip\b/.test(request.headers['accept-encoding'] ?? '')
    const encoding = mayCompress && { 'content-encoding': 'gzip' }
    response.writeHead(status, { 'content-type': 'text/html', ...encoding, ...headers })
    response.end(mayCompress ? gzipSync(body) : body)
  }

  /** That provider gives an article as text, and nothing else. */
  async serveFetchApi({ url }: { url: string }): Promise<Answer> {
    this.fetchedByApi.push(url)
    const content = await this.fetch(url, {})
    if (typeof content === 'string') return [200, { content }]
    return [content.status ?? 415, { error: 'The page is not available.' }]
  }
}

type Awaitable<T> = T | Promise<T>
