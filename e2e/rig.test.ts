import { afterAll, beforeAll, expect, test } from 'vitest'
import { WebHost } from './rig/host.ts'
import { callTool } from './rig/model.ts'
import { SdkHost } from './rig/sdk.ts'

let host: WebHost
beforeAll(async () => {
  host = await WebHost.start()
})
afterAll(() => host?.stop())

test('the packed plugin is active in the host', async () => {
  expect(await host.json('/api/fathom/notices')).toEqual([])
})

test("the host's default providers reach the scripted web, and the model gets their results", async () => {
  const url = 'http://tides.example/spring'
  host.web.search = () => [{ url, title: 'Tides', snippet: 'Twice a month' }]
  host.web.pages.set(url, 'Spring tides follow the new moon.')
  const sessionId = await host.newSession()

  host.model.script = callTool('web_search', { queries: ['tides'] })
  expect(await host.ask(sessionId, 'Search.')).toBe('completed')
  host.model.script = callTool('web_fetch', { url })
  await host.ask(sessionId, 'Fetch.')

  expect(host.model.requests.map((request) => request.results)).toMatchObject([
    [],
    [{ name: 'web_search', text: expect.stringContaining('Twice a month') }],
    [],
    [{ name: 'web_fetch', text: expect.stringContaining('follow the new moon') }],
  ])
})

test('the proxy passes nothing else on', async () => {
  const sessionId = await host.newSession()
  for (const url of ['https://tides.example/', 'http://tides.invalid/']) {
    const { text } = await host.runTool(sessionId, 'web_fetch', { url })
    expect(text).toMatch(/fetch failed|HTTP 502/)
  }
  expect(host.sandbox.services.refused.slice(-2)).toEqual([
    'tides.example:443',
    'http://tides.invalid/',
  ])
})

test('the headless and SDK profiles talk to the scripted model', async () => {
  host.model.script = () => 'High water at noon.'
  await host.sandbox.install('headless')
  expect((await host.sandbox.headless('When?')).stdout).toContain('High water at noon.')

  await host.sandbox.install('sdk')
  const sdk = await SdkHost.start(host.sandbox)
  await sdk.ask('tides', 'And low water?').finally(() => sdk.stop())
  expect(host.model.requests.at(-1)?.prompt).toContain('And low water?')
})
