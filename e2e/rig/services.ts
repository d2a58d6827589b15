/** One loopback server that stands in for every service the host would call. */

import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { ScriptedModel } from './model.ts'
import { ScriptedWeb } from './web.ts'

export class Services {
  readonly model = new ScriptedModel()
  readonly web = new ScriptedWeb()
  /** Further handlers by path prefix, for services that the engine calls itself. */
  readonly routes = new Map<string, (request: IncomingMessage, response: ServerResponse) => void>()
  private readonly server = createServer((request, response) => {
    this.serve(request, response).catch((error: unknown) => {
      if (request.errored) return
      console.error('A script failed:', error)
      // Not a 5xx, which the host would try again.
      if (!response.headersSent) response.writeHead(400)
      response.end()
    })
  })

  static async start(): Promise<Services> {
    const services = new Services()
    await once(services.server.listen(0, '127.0.0.1'), 'listening')
    return services
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`
  }

  /** The variables that point the host here. */
  env(): Record<string, string> {
    return {
      DEEPSEEK_API_KEY: 'scripted-key',
      DEEPSEEK_BASE_URL: `${this.url}/anthropic`,
      DEEPSEEK_SEARCH_BASE_URL: `${this.url}/search/v1`,
      DEEPSEEK_WEB_API_BASE_URL: `${this.url}/v1/tools`,
      DSH_TELEMETRY_OTLP_URL: `${this.url}/otlp`,
      DSH_PRODUCT_ANALYTICS_OTLP_URL: `${this.url}/otlp`,
    }
  }

  /** Fathom's settings that point the engine here. */
  settings(): Record<string, string> {
    return {
      arxivBaseUrl: `${this.url}/arxiv`,
      pubmedBaseUrl: `${this.url}/pubmed`,
      semanticScholarBaseUrl: `${this.url}/semantic-scholar`,
    }
  }

  /** The patch rows that do what no variable does. */
  rows(): object[] {
    const { url } = this
    return [
      {
        id: 'web',
        config: { searchProvider: 'deepseek-search-api', fetchProvider: 'deepseek-fetch-api' },
      },
      { id: 'web-deepseek-api', config: { baseURL: `${url}/v1/tools` } },
      {
        id: 'deepseek-account',
        config: { platformOrigin: url, inferenceOrigin: url, allowLoopbackHttp: true },
      },
    ]
  }

  stop(): void {
    this.server.close().closeAllConnections()
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = request.url ?? '/'
    for (const [prefix, handle] of this.routes) {
      if (path.startsWith(prefix)) return handle(request, response)
    }
    const raw = await text(request)
    if (path.startsWith('/anthropic/v1/messages')) return this.model.serve(request, raw, response)
    let [status, body]: [number, object] = [404, {}]
    if (path === '/v1/tools/search') [status, body] = await this.web.serveSearch(JSON.parse(raw))
    if (path === '/v1/tools/fetch') [status, body] = await this.web.serveFetch(JSON.parse(raw))
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
  }
}
