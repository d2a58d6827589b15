/**
 * One loopback server that stands in for every service the host would call. It is also the proxy
 * of the host and the engine, so their own HTTP clients reach the scripted web and nothing else.
 */

import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { Duplex } from 'node:stream'
import { text } from 'node:stream/consumers'
import { ScriptedModel } from './model.ts'
import { isScripted, ScriptedWeb } from './web.ts'

export class Services {
  readonly model = new ScriptedModel()
  readonly web = new ScriptedWeb()
  /** Further handlers by path prefix, for services that the engine calls itself. */
  readonly routes = new Map<string, (request: IncomingMessage, response: ServerResponse) => void>()
  /** What the proxy would not pass on, oldest first. */
  readonly refused: string[] = []
  private readonly server = createServer((request, response) => {
    this.serve(request, response).catch((error: unknown) => {
      if (request.errored) return
      console.error('A script failed:', error)
      // Not a 5xx, which the host would try again.
      if (!response.headersSent) response.writeHead(400)
      response.end()
    })
  }).on('connect', (request, socket) => this.refuseTunnel(request, socket))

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
      http_proxy: this.url,
      https_proxy: this.url,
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
      openAlexBaseUrl: `${this.url}/open-alex`,
    }
  }

  /** The patch rows that do what no variable does. */
  rows(): object[] {
    const { url } = this
    return [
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
    if (!path.startsWith('/')) {
      if (isScripted(new URL(path))) return this.web.servePage(path, request, response)
      this.refused.push(path)
      return void response.writeHead(502, { 'content-type': 'text/plain' }).end('Not scripted.')
    }
    for (const [prefix, handle] of this.routes) {
      if (path.startsWith(prefix)) return handle(request, response)
    }
    const raw = await text(request)
    if (path.startsWith('/anthropic/v1/messages')) return this.model.serve(request, raw, response)
    let [status, body]: [number, object] = [404, {}]
    if (path === '/search/v1/messages') [status, body] = await this.web.serveSearch(JSON.parse(raw))
    if (path === '/v1/tools/fetch') [status, body] = await this.web.serveFetchApi(JSON.parse(raw))
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
  }

  /** A tunnel is asked for by `https`, which no scripted site has. */
  private refuseTunnel({ url = '' }: IncomingMessage, socket: Duplex): void {
    this.refused.push(url)
    // A client may hang up at any moment.
    socket.on('error', () => {}).end('HTTP/1.1 502 Bad Gateway\r\n\r\n')
  }
}
