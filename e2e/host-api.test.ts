/** The host still has what the plugin's hand-written types say that it has. */

import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import {
  type Catalogue,
  declarationsOf,
  NOT_CATALOGUED,
  readCatalogue,
} from './host-api/catalogue.ts'
import { type Member, type Uses, usesOf } from './host-api/uses.ts'
import { launchBrowser, openTab } from './rig/browser.ts'
import { WebHost } from './rig/host.ts'
import { provided } from './rig/paths.ts'

const HASHES = join(import.meta.dirname, 'host-api/hashes.txt')

let host: WebHost
let server: Uses
let catalogue: Catalogue
beforeAll(async () => {
  server = usesOf('host')
  host = await WebHost.start({
    plugins: [provided('PACKAGE'), join(import.meta.dirname, 'host-api/page-probe')],
  })
  catalogue = await readCatalogue(host)
})
afterAll(() => host?.stop())

/** The members that are absent, or are no longer methods. It runs in the host and in its page. */
function lacking(members: Member[], find: (root: string, name: string) => any): string[] {
  return members
    .filter(({ path: [root = '', name = '', ...rest], isMethod }) => {
      const value = rest.reduce((parent, key) => parent?.[key], find(root, name))
      return isMethod ? typeof value !== 'function' : value === undefined
    })
    .map(({ path }) => path.join('.'))
}

/** The imports that are not exported. It runs in the host and in its page. */
function unexported(imports: Uses['imports'], require: (name: string) => any): string[] {
  return Object.entries(imports).flatMap(([from, names]) =>
    names.filter((name) => require(from)[name] === undefined).map((name) => `${from}: ${name}`),
  )
}

const CHECKS = `return [${lacking}, ${unexported}]`

test('the catalogue declares what we use as it did when we last read it', async () => {
  const recorded = readFileSync(HASHES, 'utf8').split('\n')
  const entries = [...declarationsOf(server, catalogue)].sort(([a], [b]) => (a < b ? -1 : 1))
  const lineOf = ([name, text]: [string, string]): string => {
    const hash = createHash('sha256').update(text.replace(/\s+/g, ' ')).digest('hex').slice(0, 12)
    return `${name} ${text === NOT_CATALOGUED ? '-' : hash}`
  }
  const news = entries.filter((entry) => !recorded.includes(lineOf(entry)))
  const message = [
    'Check our types and code against these, then record them with -u.',
    ...news.map(([name, text]) => `${name} is now:\n${text}`),
    '',
  ].join('\n\n')
  await expect(`${entries.map(lineOf).join('\n')}\n`, message).toMatchFileSnapshot(HASHES)
})

test('the running host has each member and export that we use', async () => {
  const { members, imports } = server
  expect(Object.keys(imports)).not.toEqual([])
  const plugin = join(host.sandbox.home, 'profiles/web/node_modules/dsh-fathom/lib/index.js')
  const missing = await host.evaluate(
    (ctx, { checks, members, imports, plugin, session }) => {
      const [lacking, unexported] = new Function(checks)()
      const agent = ctx.get('agents').get(session)
      const find = (root: string, name: string): unknown =>
        root === 'Services'
          ? (ctx.get(name) ?? ctx.get('agentPresets').serviceFor(agent, name))
          : (root === 'Agent' ? agent : ctx)[name]
      const require = process.getBuiltinModule('node:module').createRequire(plugin)
      return [...lacking(members, find), ...unexported(imports, require)]
    },
    { checks: CHECKS, members, imports, plugin, session: await host.newSession() },
  )
  expect(missing).toEqual([])
})

test('the running host sends each event that we use and that its catalogue leaves out', async () => {
  const events = server.events.filter((name) => !catalogue.EVENT_API.some((e) => e.name === name))
  const unheard = await host.evaluate(async (ctx, events) => {
    const waiting = new Set(events)
    for (const name of events) ctx.on(name, () => void waiting.delete(name), { global: true })
    await ctx.plugin(() => {})
    await ctx.get('settings').update('fathom', { maxResults: 7 })
    return [...waiting]
  }, events)
  expect(unheard).toEqual([])
})

test("the host's page has each member and primitive that we use", async () => {
  const { members, imports } = usesOf('ui')
  expect(members).not.toEqual([])
  expect(Object.keys(imports)).not.toEqual([])
  const browser = await launchBrowser()
  onTestFinished(() => browser.close())
  const { page } = await openTab(browser, host)
  await page.waitForFunction('window.pageProbe')
  const missing = () =>
    page.evaluate(
      ({ checks, members, imports }) => {
        const [lacking, unexported] = new Function(checks)()
        const { ctx, require } = (window as any).pageProbe
        const find = (root: string, name: string) =>
          root === 'Services' ? ctx.get(name) : ctx[name]
        return [...lacking(members, find), ...unexported(imports, require)]
      },
      { checks: CHECKS, members, imports },
    )
  // The page's services start in no fixed order.
  await expect.poll(missing).toEqual([])
})
