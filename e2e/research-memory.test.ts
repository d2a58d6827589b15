/** What a run in the real host takes from earlier runs and from past conversations. */

import { rmSync } from 'node:fs'
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest'
import { calling } from './rig/research.ts'
import { ResearchHost } from './rig/research-host.ts'

let rig: ResearchHost
beforeAll(async () => {
  rig = await ResearchHost.start()
})
beforeEach(() => rig.reset())
afterAll(() => rig?.host.stop())

test('a second run cites what the first one read, without fetching it', async () => {
  const { host } = rig
  const first = await rig.call('deepsearch', { topic: 'Tidal power' })
  const pages = host.web.fetched.length
  expect(pages).toBeGreaterThan(0)

  rig.script.steps.investigate = ({ block, seen }) => {
    const known = block('known').map(({ url, quote }) => ({ url, quote }))
    if (known.length === 0) return undefined
    return seen.map(({ text }) => text).join('\n') || calling('record_evidence', ...known)
  }
  const { run, text } = await rig.call('deepsearch', { topic: 'Is tidal power worth it?' })
  expect(host.web.fetched).toHaveLength(pages)
  expect(text).toMatch(/Earlier research on the topic, from \d{4}-\d\d-\d\d: .*tidal-power\n/)
  expect(run.report).toContain(`taken over from earlier research: ${first.run.evidence.length}.`)
  rmSync(first.run.dir, { recursive: true })
  expect((await host.sandbox.fathom('audit', run.dir)).stdout).toContain('Passed')

  await host.configure({ rememberDays: 0 })
  await rig.call('deepsearch', { topic: 'Tidal power' })
  expect(host.web.fetched).toHaveLength(2 * pages)
})

test('past conversations reach the lead only by the setting, and never a researcher', async () => {
  const { host, script } = rig
  const said = 'Our marina pays 900 a year for harbour dredging.'
  await host.ask(await host.newSession(), said)
  await rig.call('deepsearch', { topic: 'Harbour dredging' })
  expect(script.turns.filter(({ raw }) => raw.includes(said))).toEqual([])

  await host.configure({ rememberConversations: true })
  const { run } = await rig.call('deepsearch', { topic: 'Harbour dredging' })
  const passages = script.of('plan').at(-1)?.block('conversations')
  expect(passages).toContainEqual(expect.objectContaining({ from: 'user', text: said }))
  expect(JSON.stringify(passages)).not.toContain('Fathom step')
  expect(run.report).toMatch(/harbour dredging\.” — The user, on .* · past conversation/)
  expect(script.of('investigate').filter(({ raw }) => raw.includes(said))).toEqual([])
})
