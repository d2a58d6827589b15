/** The web as the host's `web_search` and `web_fetch` see it in tests. */

export interface SearchResult {
  url: string
  title: string
  snippet: string
  date?: string
}

/** What the provider answers, or the HTTP status with which it fails. */
type Outcome<T> = T | { status: number } | Promise<T | { status: number }>

export class ScriptedWeb {
  /** Page texts by URL, which the default `fetch` serves. */
  readonly pages = new Map<string, string>()
  search: (query: string) => Outcome<SearchResult[]> = () => []
  fetch: (url: string) => Outcome<string> = (url) => this.pages.get(url) ?? { status: 404 }
  /** The queries and URLs that were asked for, oldest first. */
  readonly searched: string[] = []
  readonly fetched: string[] = []

  async serveSearch({ query }: { query: string }): Promise<[status: number, body: object]> {
    this.searched.push(query)
    const found = await this.search(query)
    if (!Array.isArray(found)) return [found.status, { error: 'The search failed.' }]
    return [200, { results: found.map((result) => ({ date: null, ...result })) }]
  }

  async serveFetch({ url }: { url: string }): Promise<[status: number, body: object]> {
    this.fetched.push(url)
    const page = await this.fetch(url)
    if (typeof page !== 'string') return [page.status, { error: 'The page is not available.' }]
    return [200, { content: page }]
  }
}
