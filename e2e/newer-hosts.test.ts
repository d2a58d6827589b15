/** Later versions of the host cannot be run here. These tests change its members one shape at a time. */

import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest'
import { locate } from '../plugin/src/ui/dsh/locate.ts'
import type { Place } from '../plugin/src/wire/branches.ts'
import { launchBrowser, openTab } from './rig/browser.ts'
import { pluginRow, type WebHost } from './rig/host.ts'
import { callTool } from './rig/model.ts'
import { provided } from './rig/paths.ts'
import { ResearchHost } from './rig/research-host.ts'
import { echo, Trees } from './rig/tree.ts'

let rig: ResearchHost
let host: WebHost
let trees: Trees

beforeAll(async () => {
  rig = await ResearchHost.start({
    plugins: [provided('PACKAGE'), join(import.meta.dirname, 'host-api/page-probe')],
    rows: () => [pluginRow('newer-host', join(import.meta.dirname, 'stand-ins/newer-host.js'))],
  })
  host = rig.host
  trees = new Trees(host)
})
beforeEach(() => {
  host.model.script = echo
})
afterEach(() => host.evaluate(() => (globalThis as any).newerHost.reset()))
afterAll(() => host?.stop())

const become = (...words: string[]) =>
  host.evaluate(
    (_, [shape = '', ...rest]) => (globalThis as any).newerHost.shapes[shape](...rest),
    words,
  )
const notices = async () =>
  (await host.json('/api/fathom/notices')).map(({ text }: { text: string }) => text)
const lacks = (part: string, what: string) =>
  new RegExp(`${part} cannot work on DSH 0\\.\\d+\\S+, which lacks ${what}`)
const switchFathom = (on: boolean) =>
  host.evaluate((ctx, on) => ctx.get('pluginManager').setBundleEnabled('dsh-fathom', on), on)

async function converse(agentPreset = 'standard'): Promise<Place> {
  const session = await host.evaluate(
    async (ctx, { cwd, agentPreset }) => {
      const { id: workspaceId } = await ctx.get('workspaceRegistry').create(cwd)
      return (await ctx.get('sessionController').create({ workspaceId, agentPreset })).sessionId
    },
    { cwd: host.sandbox.workspace, agentPreset },
  )
  await host.ask(session, 'q-porcelain')
  return { session, turn: 1 }
}

async function callInBranch(at: Place, name: string, input: object) {
  host.model.script = callTool(name, input)
  const { session } = await trees.ask(at, 'Go on.')
  host.model.script = echo
  return trees.requests(session).at(-1)?.results[0]
}

async function expectSearchWorks(): Promise<void> {
  const { total } = await host.json('/api/fathom/search', { query: 'porcelain' })
  expect(total).toBeGreaterThan(0)
}

test.each(['executors', 'registries'])(
  'with tool %s, a branch reads and cannot write',
  async (shape) => {
    await become(shape)
    const refused = { isError: true, text: expect.stringContaining('read-only branch') }
    const write = { file_path: 'made.txt', content: 'x' }
    writeFileSync(join(host.sandbox.workspace, 'notes.txt'), 'celadon')

    const native = await converse()
    expect((await callInBranch(native, 'read', { file_path: 'notes.txt' }))?.text).toContain(
      'celadon',
    )
    expect(await callInBranch(native, 'write', write)).toMatchObject(refused)

    const scripted = await converse('ptc')
    const run = (code: string) => callInBranch(scripted, 'run_code', { code, description: 'Try' })
    const read = await run(`inspect('first'); inspect(await tools.read({ file_path: 'notes.txt' }))
    inspect(await tools.session_search({ query: 'q-porcelain' }))`)
    expect(read?.text).toMatch(/^first\n.*celadon.*\n.*q-porcelain/)
    expect(await run(`await tools.write(${JSON.stringify(write)})`)).toMatchObject(refused)
    // Its prompt may promise that variables last.
    expect((await run('inspect(earlier)'))?.text).toContain('nothing is kept between programs')
    expect(existsSync(join(host.sandbox.workspace, 'made.txt'))).toBe(false)
    expect(await notices()).toEqual([])
  },
)

test('where a saved model would win, a branch selects its own', async () => {
  const at = await converse()
  await become('modelSelection')
  const { session } = await trees.ask(at, 'q-side')
  expect((await trees.line(session)).turns).toEqual([expect.objectContaining({ answer: 'a-side' })])
  expect(trees.requests(session)[0]?.body.model).toBe(trees.requests(at.session)[0]?.body.model)
})

test('where the log has only changed sections of the prompt, a branch has its parent’s tools', async () => {
  const at = await converse('ptc')
  await host.evaluate((ctx, id) => {
    const agent = ctx.get('agents').get(id)
    ;(globalThis as any).showGrep = agent.ctx.tools.restrict({ deny: ['grep'] })
  }, at.session)
  await host.ask(at.session, 'q-two')
  await host.evaluate(() => (globalThis as any).showGrep())
  await host.ask(at.session, 'q-three')
  await become('promptSections')
  const code = 'inspect(typeof tools.read, typeof tools.grep)'
  const result = await callInBranch({ ...at, turn: 3 }, 'run_code', { code, description: 'Try' })
  expect(result?.text).toBe('function undefined')
})

test.each([
  [['without', 'tools', 'guard'], lacks('Asking in a branch', 'tools.guard')],
  [['without', 'tools', 'schemas'], lacks('Asking in a branch', 'tools.getAll')],
  [['deafGuards'], /did not make the branch read-only/],
  [['deafPresets'], /did not make the branch read-only/],
])('a branch is refused before its model is asked: %s', async (shape, why) => {
  const at = await converse()
  await become(...shape)
  const asked = host.model.requests.length
  await expect(trees.start(at, 'q-side')).rejects.toThrow(why)
  expect(host.model.requests.slice(asked).filter(({ raw }) => raw.includes('q-side'))).toEqual([])
  expect((await trees.get(at.session)).lines).toHaveLength(1)
  await expectSearchWorks()
})

test('where a plugin cannot take a call over, a branch runs no program and still reads', async () => {
  const [native, scripted] = [await converse(), await converse('ptc')]
  await become('withoutEvent', 'tools/execute')
  const program = { code: 'console.log(typeof process)', description: 'Try' }
  expect((await callInBranch(scripted, 'run_code', program))?.text).toMatch(/run_code is refused/)
  writeFileSync(join(host.sandbox.workspace, 'notes.txt'), 'celadon')
  const read = await callInBranch(native, 'read', { file_path: 'notes.txt' })
  expect(read?.text).toContain('celadon')
})

test('where neither guards nor listeners are asked, a branch is refused', async () => {
  const places = [await converse(), await converse('ptc')]
  await become('withoutEvent', 'tools/execute')
  await become('deafGuards')
  for (const at of places) {
    await expect(trees.start(at, 'q-side')).rejects.toThrow(/did not make the branch read-only/)
  }
})

test('the user’s own list of allowed tools takes no other tool from a branch', async () => {
  const [native, scripted] = [await converse(), await converse('ptc')]
  const allow = (names: string[]) =>
    host.evaluate((ctx, names) => {
      const refuse = ({ name }: any) => (names.includes(name) ? undefined : 'Not on the list.')
      ;(globalThis as any).stopList?.()
      ;(globalThis as any).stopList = ctx.get('tools').guard(refuse)
    }, names)
  onTestFinished(() => host.evaluate(() => void (globalThis as any).stopList()))
  await allow(['run_code'])
  const program = { code: 'console.log(typeof process)', description: 'Try' }
  expect((await callInBranch(scripted, 'run_code', program))?.text).toBe('undefined')
  await allow(['glob'])
  expect(await callInBranch(native, 'glob', { pattern: '*' })).toMatchObject({ isError: false })
})

test('the trial of a branch’s confinement reaches no hook of the user’s, and no log', async () => {
  const at = await converse()
  await host.evaluate((ctx) => {
    const seen: string[] = []
    const note = (call: any, ...rest: any[]) => {
      seen.push(call.name)
      return rest.at(-1)()
    }
    const events = ['tools/pre-execute', 'tools/execute', 'tools/post-execute']
    ;(globalThis as any).policy = { seen, stops: events.map((event) => ctx.on(event, note)) }
  })
  const { session } = await trees.ask(at, 'q-side')
  await callInBranch(at, 'glob', { pattern: '*' })
  const seen = await host.evaluate(() => {
    const { seen, stops } = (globalThis as any).policy
    for (const stop of stops) stop()
    return seen
  })
  expect(seen).toEqual(['glob', 'glob', 'glob'])
  const log = await host.evaluate(async (ctx, id) => {
    const log = await ctx.get('sessionQuery').observeSession(id)
    const text = JSON.stringify(log.events)
    log[Symbol.dispose]()
    return text
  }, session)
  expect([log.includes('q-side'), log.includes('fathom-trial')]).toEqual([true, false])
})

test('where the host fetches private addresses, a branch reaches only those that are allowed', async () => {
  const { routes, url: origin } = host.sandbox.services
  let requests = 0
  routes.set('/intranet', (_, response) => response.end(`payroll ${++requests}`))
  routes.set('/away', (_, response) =>
    response
      .writeHead(302, { location: `${origin.replace('127.0.0.1', 'localhost')}/intranet` })
      .end(),
  )
  onTestFinished(() => host.configure({ branchWeb: false, allowedHosts: '' }))
  await host.configure({ branchWeb: true })
  await become('openFetch')
  const [url, refused] = [`${origin}/intranet`, /is a local or private address/]
  const [native, scripted] = [await converse(), await converse('ptc')]
  expect((await callInBranch(native, 'web_fetch', { url }))?.text).toMatch(refused)
  const program = { code: `inspect(await tools.web_fetch({ url: '${url}' }))`, description: 'Try' }
  expect((await callInBranch(scripted, 'run_code', program))?.text).toMatch(refused)
  expect(requests).toBe(0)

  await host.configure({ allowedHosts: origin })
  expect((await callInBranch(native, 'web_fetch', { url }))?.text).toContain('payroll 1')
  expect((await callInBranch(native, 'web_fetch', { url: `${origin}/away` }))?.text).toMatch(
    refused,
  )
})

test('promotion and attachments each say what they lack, and asking goes on', async () => {
  const at = await converse()
  await become('without', 'permissionPresets', 'catalog')
  await become('without', 'attachments', 'saveFile')
  const { session } = await trees.ask(at, 'q-side')
  const upload = { name: 'a.txt', data: 'YQ==' }
  await expect(trees.post('attach', upload)).rejects.toThrow(
    lacks('a branch', 'attachments.saveFile'),
  )
  await expect(trees.post('promote', { session })).rejects.toThrow(
    /lacks permissionPresets.catalog/,
  )
  expect(await notices()).toHaveLength(2)
})

test('research says what it lacks, the doctor repeats it, and branches go on', async () => {
  const at = await converse()
  await become('without', 'agents', 'withoutInitiator')
  const why = lacks('Research', 'agents.withoutInitiator')
  expect(await notices()).toEqual([expect.stringMatching(why)])
  await expect.poll(async () => (await host.sandbox.fathom('doctor')).stdout).toMatch(why)
  const { session } = await trees.ask(at, 'q-side')
  expect(await trees.post('summarize', { session })).toBe('a-side')
  await rig.reset()
  expect((await rig.call('deepsearch', { topic: 'Tides' })).text).toMatch(why)
})

test('a store in SQLite takes branches, and while it is damaged they and a model’s search say so', async () => {
  const at = await converse()
  await become('sqlite')
  const { session } = await trees.ask(at, 'q-side')
  expect((await trees.line(session)).turns[0]?.answer).toBe('a-side')
  expect(await notices()).toEqual([])

  const database = join(host.sandbox.home, 'sessions/.segments/sessions.sqlite')
  host.sandbox.folder('dsh/sessions/.segments')
  writeFileSync(database, 'SQLite format 3\0')
  onTestFinished(() => rmSync(dirname(database), { recursive: true }))
  await expect(trees.start(at, 'q-other')).rejects.toThrow(/not a database/)
  for (const tool of ['super_search', 'session_search']) {
    const search = () => host.runTool(at.session, tool, { query: 'absent' })
    await expect.poll(async () => (await search()).text).toContain('not a database')
  }
})

test('a summary whose row has no text is found by its event', () => {
  const rows = [7, 40].map((summaryEventSeq) => ({
    key: `row-${summaryEventSeq}`,
    kind: 'compaction',
    anchorSeq: summaryEventSeq + 1,
    location: {},
    data: { summaryEventSeq },
  }))
  const chat = {
    order: rows.map(({ key }) => key),
    nodes: new Map(rows.map((row) => [row.key, row])),
  }
  const hit = { role: 'summary', seq: 40, turn: 3, messageId: null, words: ['lotus'] }
  expect(locate(chat as any, hit as any, true)?.key).toBe('row-40')
})

test('the page names a service that it lacks, and loses our styles with the plugin', async () => {
  const browser = await launchBrowser()
  onTestFinished(() => browser.close())
  const { page } = await openTab(browser, host)
  await page.waitForFunction('window.pageProbe')
  await page.evaluate(() => {
    const reflect = (window as any).pageProbe.ctx.reflect[Symbol.for('cordis.original')]
    const { get } = reflect
    reflect.get = function (name: string, ...rest: unknown[]) {
      return name === 'sidebarRightTabs' ? undefined : get.call(this, name, ...rest)
    }
  })
  await page.getByRole('button', { name: 'Plugins', exact: true }).click()
  await page.getByText('Fathom', { exact: true }).click()
  await page.getByText(lacks("Fathom's interface", 'sidebarRightTabs')).waitFor()

  const sheets = () =>
    page.evaluate(
      () =>
        [...document.querySelectorAll('style')].filter((it) => /\.fathom-/.test(it.textContent))
          .length,
    )
  for (const on of [false, true]) {
    await switchFathom(on)
    await expect.poll(sheets).toBe(Number(on))
  }
})

test('without an export, the plugin still loads, and says at its start which part is off', async () => {
  await converse()
  await host.halt()
  const bundle = join(host.sandbox.home, 'profiles/web/node_modules/dsh-fathom/lib/index.js')
  const code = readFileSync(bundle, 'utf8')
  rmSync(bundle)
  writeFileSync(bundle, code.replaceAll('"@deepseek-ai/dsh-session"', '"node:os"'))
  await host.boot()
  await expect.poll(() => host.output).toMatch(lacks('Asking in a branch', 'buildForkSeed'))
  await expectSearchWorks()
})
