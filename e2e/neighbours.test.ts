/** Fathom beside plugins that it has never heard of, which want the same names and load after it. */

import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { launchBrowser, openTab } from './rig/browser.ts'
import { SearchDialog } from './rig/dialog.ts'
import { WebHost } from './rig/host.ts'
import { provided } from './rig/paths.ts'
import { seed } from './rig/seed.ts'

const HOSTS_OWN_SEARCH = '@deepseek-ai/dsh-experimental-session-search'

let host: WebHost
beforeAll(async () => {
  host = await WebHost.start({
    plugins: [provided('PACKAGE'), join(import.meta.dirname, 'stand-ins/rival')],
  })
  const turns = [{ ask: 'Where is the buoy?', answer: 'Off the point.' }]
  await seed(host, { title: 'Buoy', workspace: 'workspace', turns })
})
afterAll(() => host?.stop())

async function taken() {
  const notices = await host.json('/api/fathom/notices')
  return notices.map(({ name }: { name: string }) => name).sort()
}

function enable(name: string, on: boolean) {
  return host.evaluate((ctx, { name, on }) => ctx.get('pluginManager').setBundleEnabled(name, on), {
    name,
    on,
  })
}

test('the other plugin keeps its tool, service and routes, and the rest of Fathom works', async () => {
  const caller = await host.newSession({ title: 'Caller' })
  expect((await host.runTool(caller, 'super_search', {})).text).toBe('rival')
  expect(await host.evaluate((ctx) => ctx.get('superSearch').search())).toBe('rival')
  expect(await host.json('/api/super-search')).toBe('rival')
  expect(await host.json('/session-search/query')).toBe('rival')

  expect((await host.runTool(caller, 'session_search', { query: 'buoy' })).text).toContain(
    'Where is',
  )
  expect(await taken()).toEqual(['/session-search/query', 'ctx.superSearch', 'super_search'])
  expect(host.output).toContain('Another plugin provides super_search')
})

test('the other plugin keeps its key, the page starts, and the settings say what is taken', async () => {
  const browser = await launchBrowser()
  onTestFinished(() => browser.close())
  const { page, errors } = await openTab(browser, host, { platform: 'Win32' })
  const dialog = new SearchDialog(page)
  await page.keyboard.press('Control+Shift+K')
  await page.waitForFunction('window.rivalOpened')
  expect(await dialog.root.count()).toBe(0)

  await dialog.open()
  await dialog.search('point')
  expect(await dialog.titles()).toEqual(['Buoy'])
  await dialog.close()

  await page.getByRole('button', { name: 'Plugins', exact: true }).click()
  await page.getByText('Fathom', { exact: true }).click()
  await page.getByText('Another plugin provides super_search').waitFor()
  await page.locator('.fathom-setting', { hasText: /^Shortcut.*Not set$/ }).waitFor()
  await page.getByRole('switch', { name: 'Let the agent read past conversations' }).click()
  const isOffered = () => host.evaluate((ctx) => Boolean(ctx.get('tools').get('session_read')))
  await expect.poll(isOffered).toBe(false)
  expect(errors).toEqual([])
})

test('a plugin switched on later gets the name, which Fathom takes back when it leaves', async () => {
  const description = () =>
    host.evaluate((ctx) => ctx.get('tools').get('session_search')?.description)
  const ours = await description()

  expect(await enable(HOSTS_OWN_SEARCH, true)).toMatchObject({ application: 'applied' })
  await expect.poll(taken).toContain('session_search')
  expect([ours, undefined]).not.toContain(await description())

  await enable(HOSTS_OWN_SEARCH, false)
  await expect.poll(description).toBe(ours)
  expect(await taken()).not.toContain('session_search')
})
