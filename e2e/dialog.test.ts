import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Browser, Page, Route } from 'playwright-core'
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest'
import { SAMPLE_HISTORY } from './demo/history.ts'
import { launchBrowser, openTab, type Tab } from './rig/browser.ts'
import { SearchDialog } from './rig/dialog.ts'
import { WebHost } from './rig/host.ts'
import { seed } from './rig/seed.ts'

const SEARCH = '**/api/fathom/search'
const MARKUP = '<img src=x onerror="window.ran=1"> <script>window.ran=1</script>'
const IMAGES = [
  '![chart](https://images.example/a.png) !![twice](https://images.example/b.png) ![by name][c]',
  '[c]: https://images.example/c.png',
  '\\`![not code](https://images.example/d.png)\\` [link](javascript:window.ran=1)',
  '```rust\nlet v = vec![1](2);\n```',
].join('\n\n')

let host: WebHost
let browser: Browser
let tab: Tab
let page: Page
let dialog: SearchDialog

beforeAll(async () => {
  host = await WebHost.start()
  for (const conversation of SAMPLE_HISTORY) await seed(host, conversation)
  const turns = [
    { ask: `Is ${MARKUP} safe?`, answer: `No: ${MARKUP}\n\n${IMAGES}\n\nMind the gaff.` },
  ]
  await seed(host, { title: MARKUP, workspace: 'infra', daysAgo: 100, turns })
  for (let n = 0; n < 20; n++) {
    const turns = [{ ask: `Log entry ${n}`, answer: 'Calm seas.' }]
    await seed(host, { title: `Voyage ${n}`, workspace: 'logbook', daysAgo: 200 + n, turns })
  }
  browser = await launchBrowser()
  tab = await openTab(browser, host)
  page = tab.page
  dialog = new SearchDialog(page)
})
beforeEach(() => dialog.open())
afterEach(async () => {
  await page.unrouteAll({ behavior: 'ignoreErrors' })
  expect(tab.errors).toEqual([])
})
afterAll(async () => {
  await browser?.close()
  await host?.stop()
})

const titles = () => dialog.titles()
const sortedTitles = async () => (await dialog.titles()).sort()
const hasFocus = (name: string) =>
  page.evaluate((name) => document.activeElement?.matches(name), name)

/** Holds back the search for `query` until the returned function is called. */
async function delay(query: string): Promise<() => Promise<void>> {
  const held = new Promise<Route>((resolve) => {
    void page.route(SEARCH, (route) =>
      route.request().postDataJSON().query === query ? resolve(route) : route.fallback(),
    )
  })
  await dialog.query.fill(query)
  const route = await held
  return () => route.continue()
}

test('opens with Ctrl+Shift+K on Linux; the key keeps an open search, and a new one is clean', async () => {
  await dialog.search('webhook')
  await dialog.root.getByRole('button', { name: 'Exact match' }).click()
  await page.keyboard.press('Control+Shift+K')
  expect(await dialog.query.inputValue()).toBe('webhook')
  expect(await hasFocus('[role=combobox]')).toBe(true)

  await page.keyboard.press('Escape')
  await dialog.root.waitFor({ state: 'detached' })
  await page.keyboard.press('Control+Shift+K')
  expect(await dialog.query.inputValue()).toBe('')
  expect(await dialog.root.getByRole('button', { pressed: true }).count()).toBe(0)
  await dialog.root.getByRole('listbox', { name: 'Recent conversations' }).waitFor()
  expect((await titles()).slice(0, 3)).toEqual([
    'Smaller Docker images',
    '销售看板加载很慢',
    'Checkout fails under load',
  ])
})

test('answers each keystroke, with hits grouped by conversation', async () => {
  for (const typed of ['w', 'we', 'web', 'webh']) {
    await page.keyboard.press(typed.slice(-1))
    await page.locator(`[data-query="${typed}"]`).waitFor()
  }
  await dialog.search('signature')
  const group = dialog.root.getByRole('group', {
    name: /^Webhook signatures fail in production, shop-api, \w+ \d+/,
  })
  expect((await group.getByRole('option').allTextContents()).sort()).toEqual([
    expect.stringMatching(/^Answer .*the signature covers/),
    expect.stringMatching(/^You Webhook signatures verify/),
  ])
  expect(await group.getByRole('option').locator('mark').first().textContent()).toMatch(
    /^signature/,
  )
  expect(await dialog.root.getByRole('status').textContent()).toBe('1 conversation')
})

test('never shows a late answer to an earlier query', async () => {
  const release = await delay('docker')
  await dialog.search('pgbouncer')
  await release()
  await dialog.preview.getByText('query_wait_timeout').waitFor()
  expect(await titles()).toEqual(['Moving to PgBouncer'])
})

test('Enter waits for the results of the query as it now stands', async () => {
  await dialog.search('docker')
  const release = await delay('idempotency')
  await page.keyboard.press('Enter')
  expect(await titles()).toEqual(['Smaller Docker images'])
  await release()
  await expect.poll(() => dialog.visibleMarks('chat')).toEqual(['idempotency'])
})

test('leaves an input method alone until it has composed, Enter and Escape included', async () => {
  await dialog.options.first().waitFor()
  const asked: string[] = []
  await page.route(SEARCH, (route) => {
    asked.push(route.request().postDataJSON().query)
    return route.continue()
  })
  const ime = await page.context().newCDPSession(page)
  for (const text of ['l', 'luan', 'luan ma']) {
    await ime.send('Input.imeSetComposition', {
      text,
      selectionStart: text.length,
      selectionEnd: text.length,
    })
  }
  for (const key of ['Escape', 'Enter']) {
    await ime.send('Input.dispatchKeyEvent', {
      type: 'rawKeyDown',
      key,
      windowsVirtualKeyCode: 229,
    })
  }
  await ime.send('Input.insertText', { text: '乱码' })
  await expect.poll(titles).toEqual(['导出的 CSV 打开是乱码'])
  expect(asked).toEqual(['乱码'])
})

test('previews the hit among its neighbours, as Markdown, and copies a message', async () => {
  await dialog.search('bigger')
  await expect.poll(() => dialog.visibleMarks('preview')).toEqual(['bigger'])
  expect(await dialog.preview.getByRole('article').count()).toBe(4)
  expect(await dialog.preview.locator('strong').textContent()).toBe('connection pool timeout')
  expect(await dialog.preview.getByRole('columnheader').allTextContents()).toContain('Suggested')

  await dialog.preview.getByRole('button', { name: 'Copy message' }).last().click()
  await dialog.preview.getByRole('button', { name: 'Copied' }).waitFor()
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
    SAMPLE_HISTORY[0]?.turns[1]?.answer,
  )
})

test('keeps conversation text as text: nothing runs, and no image loads', async () => {
  await dialog.search('onerror safe')
  expect(await titles()).toEqual([MARKUP])
  expect(await dialog.selected.textContent()).toContain(MARKUP)
  await dialog.preview.getByText('Mind the gaff.').scrollIntoViewIfNeeded()
  expect(await dialog.preview.getByRole('link', { name: 'chart' }).getAttribute('href')).toMatch(
    /a\.png$/,
  )
  expect(await dialog.preview.locator('pre').textContent()).toContain('vec![1](2)')
  expect(await dialog.root.locator('img:visible, script, [href^=javascript]').count()).toBe(0)
  await page.waitForTimeout(500)
  expect(await page.evaluate('window.ran')).toBeUndefined()
  expect(tab.foreignRequests).toEqual([])
})

test('filters by workspace, date and speaker', async () => {
  const [checkout, flaky, bouncer] = [
    'Checkout fails under load',
    'Flaky integration tests',
    'Moving to PgBouncer',
  ]
  await dialog.search('pool timeout')
  expect(await titles()).toHaveLength(4)
  await dialog.pick('Workspace', 'infra')
  await expect.poll(titles).toEqual([bouncer])
  await dialog.pick('Workspace', 'All workspaces')

  await dialog.pick('Dates', 'Last 7 days')
  await expect.poll(titles).toEqual([checkout])
  await dialog.pick('Dates', 'Date range')
  const day = (ago: number) => new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10)
  await dialog.root.getByLabel('From', { exact: true }).fill(day(30))
  await dialog.root.getByLabel('To', { exact: true }).fill(day(6))
  await expect.poll(sortedTitles).toEqual([flaky, bouncer])

  const speakers = () => dialog.root.locator('.fathom-role').allTextContents()
  await dialog.pick('Who spoke', 'Answers')
  await expect.poll(speakers).toEqual(['Answer', 'Answer'])
  await dialog.pick('Who spoke', 'Questions')
  await expect.poll(speakers).toEqual(['You'])
})

test('matches exactly, and searches tool output, on request', async () => {
  await dialog.query.fill('gBounce')
  await dialog.root.getByRole('button', { name: 'Exact match' }).click()
  await expect.poll(() => dialog.selected.locator('mark').allTextContents()).toEqual(['gBounce'])

  await dialog.query.fill('waiting=212')
  await dialog.root.getByText('No conversations match').waitFor()
  await dialog.root.getByRole('button', { name: 'Search tool output too' }).click()
  await dialog.root.getByRole('button', { name: 'Tool output', pressed: true }).waitFor()
  expect(await dialog.selected.textContent()).toMatch(/^Output .*waiting=212/)
  await expect.poll(() => dialog.visibleMarks('preview')).toEqual(['waiting=212'])
})

test('says when matches are partial, and when it has read a word as another', async () => {
  await dialog.search('docker image zeppelin')
  await dialog.root.getByText('No conversation has all of these words').waitFor()
  await dialog.search('idemptoency')
  await dialog.root.getByText('Showing results for “idempotency”').waitFor()
})

test('names a log that cannot be read', async () => {
  const folder = join(host.sandbox.home, 'sessions/--broken--/session-broken')
  mkdirSync(folder, { recursive: true })
  onTestFinished(() => rmSync(folder, { recursive: true }))
  writeFileSync(join(folder, 'session.v4.jsonl.zstd'), 'twenty arbitrary b..')
  await expect
    .poll(async () => (await host.json('/api/fathom/search', {})).warnings)
    .toHaveLength(1)

  await dialog.search('docker')
  await dialog.root.getByText('Part of 1 log could not be read').click()
  await dialog.root.getByText('session-broken').waitFor()
  expect(await titles()).toEqual(['Smaller Docker images'])
})

test('shows the progress of indexing, and asks again until it is done', async () => {
  // This history is indexed in an instant, so the engine's reply is given a progress to report.
  await page.route(SEARCH, async (route) => {
    const reply = await (await route.fetch()).json()
    await route.fulfill({ json: { ...reply, results: [], indexing: { done: 400, total: 1300 } } })
  })
  await dialog.query.fill('docker')
  await dialog.root.getByText('Indexing history: 400 of 1,300').waitFor()
  await page.unrouteAll({ behavior: 'wait' })
  await expect.poll(titles).toEqual(['Smaller Docker images'])
  expect(await dialog.root.getByRole('progressbar').count()).toBe(0)
})

test('explains a missing engine, and recovers', async () => {
  await host.configure({ enginePath: join(host.sandbox.root, 'absent') })
  await dialog.query.fill('docker')
  await dialog.root.getByRole('alert').getByText("Fathom's engine is missing").waitFor()
  await host.configure({ enginePath: '' })
  await dialog.root.getByRole('button', { name: 'Try again' }).click()
  await expect.poll(titles).toEqual(['Smaller Docker images'])
})

test('is usable by keyboard alone, and tells a screen reader what is selected', async () => {
  const announced = () =>
    dialog.query.evaluate(
      (input) =>
        document.getElementById(input.getAttribute('aria-activedescendant') ?? '')?.textContent,
    )
  await dialog.search('calm seas')
  expect(await dialog.options.count()).toBeLessThan(20)
  for (let presses = 0; presses < 11; presses++) await page.keyboard.press('PageDown')
  await expect.poll(() => dialog.options.count()).toBe(20)

  await dialog.search('pool')
  const rows = await dialog.options.allTextContents()
  for (const [key, row] of [
    ['ArrowUp', 0],
    ['ArrowDown', 1],
    ['ArrowDown', 2],
    ['ArrowUp', 1],
  ] as const) {
    await page.keyboard.press(key)
    expect([await announced(), await dialog.selected.textContent()]).toEqual([rows[row], rows[row]])
  }

  for (const key of ['Tab', 'Enter', 'ArrowDown', 'ArrowDown', 'Enter'])
    await page.keyboard.press(key)
  expect(await hasFocus('[aria-label^="Workspace:"]:not([aria-label$="All workspaces"])')).toBe(
    true,
  )
  for (const key of ['Enter', 'ArrowDown', 'Enter', 'Enter', 'Escape'])
    await page.keyboard.press(key)
  await dialog.preview.getByRole('button', { name: 'Copy message' }).first().waitFor()

  const stops: string[] = []
  while (!(await hasFocus('[role=combobox]')) && stops.length < 30) {
    stops.push((await page.locator(':focus').ariaSnapshot()).split('\n')[0] ?? '')
    await page.keyboard.press('Tab')
  }
  expect(stops.join()).toMatch(
    /Workspace.*Dates.*Who spoke.*Exact.*Tool output.*"Open".*Copy message.*"Close"$/,
  )
  expect(await dialog.root.ariaSnapshot()).not.toMatch(/- (button|combobox|option|group)(:|$)/m)
})

test.each([900, 1920])(
  'fits a window %i px wide, with list and preview side by side',
  async (width) => {
    await page.setViewportSize({ width, height: width * 0.6 })
    await dialog.search('pool timeout')
    await dialog.preview.getByRole('article').first().waitFor()
    const [list, preview] = await Promise.all([
      dialog.root.getByRole('listbox').boundingBox(),
      dialog.preview.boundingBox(),
    ])
    if (!list || !preview) throw new Error('A pane is hidden.')
    expect(Math.min(list.width, preview.width)).toBeGreaterThan(350)
    expect(preview.x).toBeGreaterThanOrEqual(list.x + list.width - 1)
    expect(preview.x + preview.width).toBeLessThan(width)
    expect(await dialog.root.evaluate((root) => root.scrollWidth - root.clientWidth)).toBe(0)
  },
)

test('speaks Chinese, follows the dark theme, and takes another key on Windows', async () => {
  const { page, errors } = await openTab(browser, host, {
    locale: 'zh-CN',
    colorScheme: 'dark',
    platform: 'Win32',
  })
  const dialog = new SearchDialog(page)
  await page.locator('[aria-keyshortcuts="Control+Shift+K"]').waitFor()
  await page.keyboard.press('Control+Shift+K')
  await dialog.search('缓存 失效')
  expect(await dialog.query.getAttribute('placeholder')).toBe('搜索全部对话')
  expect(await dialog.selected.textContent()).toMatch(/^回答 /)
  const [ink, paper] = await dialog.root.evaluate((root) => {
    const { color, backgroundColor } = getComputedStyle(root)
    return [color, backgroundColor].map((rgb) => Number(rgb.match(/\d+/)?.[0]))
  })
  expect([ink, paper].map((red = 0) => red > 128)).toEqual([true, false])
  await dialog.close()

  await page.keyboard.press('Control+/')
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /搜索历史/ })
    .first()
    .click()
  await page.keyboard.press('Control+Shift+U')
  await page.locator('.fathom-entry[aria-keyshortcuts="Control+Shift+U"]').waitFor()
  await page.keyboard.press('Escape')
  await page.getByRole('dialog').waitFor({ state: 'detached' })
  await page.keyboard.press('Control+Shift+K')
  expect(await dialog.root.count()).toBe(0)
  await page.keyboard.press('Control+Shift+U')
  await dialog.root.waitFor()
  expect(errors).toEqual([])
})
