/** From a result to the very message in the host's chat. */

import { join } from 'node:path'
import type { Browser } from 'playwright-core'
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest'
import { launchBrowser, openTab, type Tab } from './rig/browser.ts'
import { SearchDialog } from './rig/dialog.ts'
import { WebHost } from './rig/host.ts'
import { FIXTURES } from './rig/paths.ts'
import { seed } from './rig/seed.ts'

let host: WebHost
let browser: Browser
let tab: Tab
let dialog: SearchDialog

beforeAll(async () => {
  host = await WebHost.start({ history: join(FIXTURES, 'home') })
  const filler = (lines: number) => 'The swell is long and low.\n\n'.repeat(lines)
  const plain = (count: number) => Array(count).fill({ ask: 'And now?', answer: filler(2) })
  const work = {
    think: 'Perhaps the binnacle.',
    say: 'First the capstan.',
    command: 'cat stores.txt',
    output: `${'rope\n'.repeat(3)}marlinspike`,
  }
  const turns = [
    ...plain(2),
    { ask: 'Where is the astrolabe?', answer: `${filler(60)}By the taffrail.\n\n${filler(60)}` },
    { ask: 'Check the stores.', work: [work], answer: 'All there.' },
    ...plain(60),
  ]
  await seed(host, { title: 'A long passage', workspace: 'workspace', turns })
  browser = await launchBrowser()
  tab = await openTab(browser, host)
  dialog = new SearchDialog(tab.page)
})
afterEach(() => expect(tab.errors).toEqual([]))
afterAll(async () => {
  await browser?.close()
  await host?.stop()
})

async function choose(word: string, { tools = false } = {}): Promise<void> {
  await dialog.open()
  if (tools) await dialog.root.getByRole('button', { name: 'Tool output' }).click()
  await dialog.query.fill(word)
  await dialog.query.press('Enter')
}

/** The word is marked in the chat and in view, and stays there. */
async function expectLandedOn(word: string): Promise<void> {
  await expect.poll(() => dialog.visibleMarks('chat')).toContain(word)
  await tab.page.waitForTimeout(600)
  expect(await dialog.visibleMarks('chat')).toContain(word)
  expect(await dialog.root.count()).toBe(0)
}

test.each([
  ['a question too far back to be loaded', 'astrolabe'],
  ['the middle of an answer taller than the window', 'taffrail'],
  ['a remark in folded work', 'capstan'],
  ['a question in a v0 log, which the host renumbers', 'kestrelmoor'],
  ['an answer in a v0 fork', '白鹭渡口'],
  ['an answer in a v3 log', '雪松双字'],
  ['a session that is in no workspace', 'flintmoor'],
])('lands on %s', async (_what, word) => {
  await choose(word)
  await expectLandedOn(word)
})

test.each([
  ['tool output', 'marlinspike'],
  ['reasoning', 'binnacle'],
  ['tool output in a v0 log', 'ivorygate'],
])('unfolds and lands on %s', async (_what, word) => {
  await choose(word, { tools: true })
  await expectLandedOn(word)
})

test('gives the message the focus, for keys and screen readers; Escape takes the marks away', async () => {
  await choose('astrolabe')
  await tab.page.locator('[data-chat-flow-kind=user]:focus', { hasText: 'astrolabe' }).waitFor()
  expect(await dialog.visibleMarks('chat')).toEqual(['astrolabe'])
  await tab.page.keyboard.press('Escape')
  expect(await dialog.visibleMarks('chat')).toEqual([])
})

test('lands on a compaction summary', async () => {
  await choose('荷塘摘要')
  await expectLandedOn('荷塘摘要')
})

test('returns to Chat from another tab, or from another page', async () => {
  await tab.page.getByRole('tab', { name: 'Trajectory' }).click()
  await tab.page.getByRole('button', { name: 'Plugins', exact: true }).click()
  await choose('茉莉终稿')
  await expectLandedOn('茉莉终稿')
})

test('previews an archived conversation, and restores it only on request', async () => {
  const archived = () =>
    host.evaluate((ctx) => [...ctx.get('workspaceRegistry').archivedSessionIds])
  await choose('yewbarrow')
  await expect.poll(() => dialog.visibleMarks('preview')).toEqual(['yewbarrow'])
  await dialog.root.getByRole('group', { name: 'Rate limiter design, Archived' }).waitFor()
  expect(await tab.page.locator(':focus').textContent()).toBe('Restore and open')
  expect(await archived()).toHaveLength(2)

  await tab.page.keyboard.press('Enter')
  await expectLandedOn('yewbarrow')
  expect(await archived()).toHaveLength(1)
})

test('opens a recent conversation when nothing is typed', async () => {
  await dialog.open()
  await dialog.options.first().waitFor()
  const [title] = await dialog.titles()
  await dialog.query.press('Enter')
  await dialog.root.waitFor({ state: 'detached' })
  await tab.page.getByRole('treeitem', { name: title, selected: true }).waitFor()
  expect(await dialog.visibleMarks('chat')).toEqual([])
})

test('finds a turn that has just finished, and opens it with the mouse', async () => {
  host.model.script = () => 'Belay the halyard.'
  await host.ask(await host.newSession({ title: 'Fresh' }), 'What next?')
  await expect
    .poll(async () => (await host.json('/api/fathom/search', { query: 'halyard' })).total)
    .toBe(1)
  await dialog.open()
  await dialog.search('halyard')
  await dialog.selected.click()
  await expectLandedOn('halyard')
})
