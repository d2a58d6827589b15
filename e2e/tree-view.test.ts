/** Tree View in Chromium: each flow as a user goes through it. */

import { EventEmitter, once } from 'node:events'
import { readFileSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import type { Browser, Page } from 'playwright-core'
import {
  afterAll,
  afterEach,
  beforeAll,
  beforeEach,
  describe,
  expect,
  onTestFinished,
  test,
} from 'vitest'
import type { Place } from '../plugin/src/wire/branches.ts'
import { launchBrowser, openTab, type Tab } from './rig/browser.ts'
import { SearchDialog } from './rig/dialog.ts'
import { PIXEL } from './rig/documents.ts'
import { WebHost } from './rig/host.ts'
import type { ModelReply } from './rig/model.ts'
import { seed } from './rig/seed.ts'
import { Dictation, echo, said, Trees } from './rig/tree.ts'
import { TreeView } from './rig/tree-view.ts'

let host: WebHost
let trees: Trees
let browser: Browser
let tab: Tab
let page: Page
let view: TreeView

async function newTab(): Promise<void> {
  tab = await openTab(browser, host, { viewport: { width: 1920, height: 1080 } })
  page = tab.page
  view = new TreeView(page)
}

beforeAll(async () => {
  ;[host, browser] = await Promise.all([WebHost.start(), launchBrowser()])
  trees = new Trees(host)
  // The page opens the workspace that it finds.
  await converse('hello')
  await newTab()
})
beforeEach(() => {
  host.model.script = echo
})
afterEach(() => expect([tab.errors.splice(0), tab.foreignRequests.splice(0)]).toEqual([[], []]))
afterAll(async () => {
  await browser?.close()
  await host?.stop()
})

/** A conversation of `q-<name>` and `a-<name>`, and the place of its first answer. */
async function converse(...names: string[]): Promise<Place> {
  const session = await host.newSession({ title: names.join(' ') })
  for (const name of names) await host.ask(session, `q-${name}`)
  return { session, turn: 1 }
}

const lastRequest = () => host.model.requests.at(-1)
const button = (card: string, name: string) => view.item(card).getByRole('button', { name })
const selected = () => view.selected.getAttribute('aria-label')
const hostComposer = () => page.locator('[data-composer-input][contenteditable=true]')

async function press(...keys: string[]): Promise<string | null> {
  for (const key of keys) await page.keyboard.press(key)
  return selected()
}

/** Has the next answer wait for the test's words. */
function dictate(): Dictation {
  const dictation = new Dictation()
  host.model.script = () => {
    host.model.script = echo
    return dictation.reply
  }
  return dictation
}

describe('asking', () => {
  test('from Chat, then on in the branch, while nothing else moves', async () => {
    const { session } = await converse('one', 'two')
    await trees.ask({ session, turn: 2 }, 'q-below')
    await view.open(session)
    await view.dot('Answer: a-two').click()
    await page.getByRole('tab', { name: 'Chat' }).click()
    await page.getByRole('button', { name: 'Ask follow-up' }).first().click()
    await view.question.waitFor()
    expect(await hostComposer().isVisible()).toBe(false)

    const answer = dictate()
    await view.send('q-side')
    answer.say('**Bold** start.')
    await view.selected.locator('strong').getByText('Bold').waitFor()
    const before = await view.places()
    expect(before).toHaveProperty(['Branch: q-below'])
    answer.say(`${'\n\nMore.'.repeat(30)}\n\nThe end.`)
    await view.selected.getByText('The end.').waitFor()
    expect(await view.places()).toEqual(before)
    answer.end()
    await view.selected.getByRole('button', { name: 'Continue this branch' }).waitFor()
    expect(Object.values(await view.places())).toEqual(Object.values(before))
    expect(said(lastRequest())).toEqual(['q-one', 'a-one', 'q-side'])

    host.model.script = () => ({ text: 'a-more', usage: { input: 100, cached: 900 } })
    await button('Answer: Bold', 'Continue this branch').click()
    await view.send('q-more')
    await view.item('Answer: a-more').getByText('900 of 1K tokens cached').waitFor()
    const continuing = view.canvas.getByRole('button', { name: 'Continue this branch' })
    await button('Answer: a-more', 'Continue this branch').waitFor()
    expect(await continuing.count()).toBe(1)
    expect(trees.requests(session)).toHaveLength(2)
    const { lines } = await trees.get(session)
    const rows = lines.map(({ session }) =>
      page.locator(`[data-row-key="session:${session}"]`).count(),
    )
    expect(await Promise.all(rows)).toEqual([1, 0, 0])
  })

  test('an answer can be stopped, and a failed one retried', async () => {
    const main = await converse('one')
    await view.open(main.session)
    dictate().say('Half')
    await button('Answer: a-one', 'Ask follow-up').click()
    await view.send('q-side')
    await view.selected.getByText('Half').waitFor()
    await view.selected.getByRole('button', { name: 'Stop' }).click()
    await view.selected.getByText('Stopped').waitFor()
    await expect.poll(() => lastRequest()?.signal.aborted).toBe(true)
    expect(await view.selected.getByRole('button', { name: 'Ask follow-up' }).count()).toBe(0)

    host.model.script = () => ({ status: 401, message: 'The key has expired.' })
    await press('r')
    await view.selected.getByText('The key has expired.').waitFor()
    host.model.script = echo
    await view.selected.getByRole('button', { name: 'Retry' }).click()
    await expect
      .poll(view.branchItems.bind(view))
      .toEqual(['Branch: q-side', 'Question: q-side', 'Answer: a-side'])

    dictate().say('Main')
    const ended = host.ask(main.session, 'q-two')
    await view.canvas.getByText('Main', { exact: true }).waitFor()
    await view.canvas.getByRole('button', { name: 'Stop' }).click()
    expect(await ended).toBe('aborted')
    await page.getByRole('tab', { name: 'Chat' }).click()
    await page.locator('[data-turn-tail="2"]').waitFor()
    await expect.poll(() => page.getByRole('button', { name: 'Ask follow-up' }).count()).toBe(1)
  })

  test('about a passage, and with an edited question', async () => {
    host.model.script = () => 'Use <b>walnuts</b> or pecans.'
    const main = await converse('nuts')
    host.model.script = () => `a-why ![chart](${host.sandbox.services.url}/chart.png)`
    await view.open(main.session)
    await view.item('Answer: Use').getByText('pecans').click({ clickCount: 3 })
    await view.root.getByRole('button', { name: 'Ask about this' }).click()
    await view.send('q-why')
    await view.item('Answer: a-why').getByRole('link', { name: 'chart' }).waitFor()
    host.model.script = echo
    expect(lastRequest()?.prompt).toContain('> Use <b>walnuts</b> or pecans.\n\nq-why')

    await view.pick('Question: q-nuts', 'Edit and resend')
    await view.question.fill('Forget this')
    await press('Escape', 'e')
    expect(await view.question.inputValue()).toBe('q-nuts')
    await view.send('q-seeds')
    await view.item('Answer: a-seeds').waitFor()
    expect(said(lastRequest())).toEqual(['q-seeds'])
    expect(await view.item('Question: q-nuts').count()).toBe(1)
  })

  test('a refused question is kept, also across a visit to Chat', async () => {
    const branch = await trees.ask(await converse('one'), 'q-side')
    await view.open((await trees.get(branch.session)).lines[0]?.session ?? '')
    await press('Shift+ArrowRight', 'ArrowRight', 'End', 'c')
    await view.question.fill('q-mine')
    await trees.ask(branch, 'q-otherTab', 'continue')
    await view.item('Answer: a-otherTab').waitFor()
    await view.question.press('Enter')
    await view.root.getByRole('alert').getByText('Only the latest answer').waitFor()
    await view.root.getByText('Turn 3 · a-otherTab').waitFor()
    await page.getByRole('tab', { name: 'Chat' }).click()
    await view.tab.click()
    expect(await view.question.inputValue()).toBe('q-mine')
    await view.send('q-mine')
    await view.item('Answer: a-mine').waitFor()
    expect(said(lastRequest())?.slice(-3)).toEqual(['q-otherTab', 'a-otherTab', 'q-mine'])
  })
})

describe('a model that is slow, cut off or another', () => {
  const limited = { status: 429, message: 'Slow down.', headers: { 'retry-after': '8' } }
  /** Has the model give these replies in turn, and then echo. */
  const replies = (...list: ModelReply[]): void => {
    host.model.script = (request) => list.shift() ?? echo(request)
  }

  test('a retry is counted down, dead text goes, and an answer at its limit can go on', async () => {
    await view.open((await converse('one')).session)
    const dying = new Dictation()
    replies({ ...(dying.reply as object), breaks: true }, limited)
    await press('a')
    await view.send('q-side')
    dying.say('Dead words')
    await view.selected.getByText('Dead words').waitFor()
    dying.end()
    await view.selected.getByText(/^Retry 2\/5 in [1-7] s · .*Slow down/).waitFor()
    expect(await view.selected.innerText()).not.toMatch(/Dead words|Answering/)

    await press('s')
    await view.selected.getByText('Stopped').waitFor()
    replies({ text: 'Half', isCut: true }, 'a-rest')
    await press('r')
    await view.selected.getByText('Cut off at the model’s limit').waitFor()
    await view.selected.getByRole('button', { name: 'Continue', exact: true }).click()
    await view.selected.getByText('a-rest').waitFor()
    expect(lastRequest()?.prompt).toContain('Continue from where')
  })

  test('a summary shows its retries, and can be stopped and asked for again', async () => {
    const main = await converse('one')
    await trees.ask(main, 'q-side')
    await view.open(main.session)
    const bar = view.root.getByRole('region', { name: 'Bring conclusion back' })
    const hanging = new Dictation()
    replies(
      { ...limited, headers: { 'retry-after': '1' } },
      hanging.reply,
      { text: 'In sh', isCut: true },
      'In short.',
    )
    const before = host.model.requests.length
    await press('ArrowRight', 'ArrowRight', 'b')
    await bar.getByText(/Retry 1\/5.*Slow down/).waitFor()
    await expect.poll(() => host.model.requests.length).toBe(before + 2)
    await bar.getByRole('button', { name: 'Stop' }).click()
    await expect.poll(() => lastRequest()?.signal.aborted).toBe(true)
    await press('b')
    await view.root.getByRole('alert').getByText('was cut off').waitFor()
    await view.root.getByRole('alert').getByRole('button', { name: 'Retry' }).click()
    await expect.poll(() => hostComposer().innerText()).toContain('In short.')
  })

  test('the reader has every step, and what is looked for is in view', async () => {
    const long = `${'## Part\n\n| a |\n|---|\n| b |\n\n'.repeat(30)}The last word is medlar.`
    replies(long, 'So $\\frac{a}{b}$ holds.')
    const main = await converse('long', 'maths')
    const calls = [{ name: 'read', input: { file_path: 'absent.txt' } }]
    replies({ thinking: 'Pondering.', text: 'First, loquat.', calls }, 'a-done')
    await view.open(main.session)
    await view.selected.getByText('holds').selectText()
    await view.root.getByRole('button', { name: 'Ask about this' }).click()
    await view.send('q-why')
    await view.selected.getByText('a-done').waitFor()
    expect(host.model.requests.at(-2)?.prompt).toContain('> So $\\frac{a}{b}$ holds.\n\nq-why')

    await press('Enter')
    await view.reader.locator('summary').filter({ hasText: 'read (failed)' }).waitFor()
    await expect.poll(() => view.isInSight(view.reader.getByText('a-done'))).toBe(true)
    await view.reader.getByText('First, loquat.').waitFor()
    await view.reader.getByText('Pondering.').waitFor()
    await view.reader.getByText('read (failed)').click()
    expect(await view.reader.locator('details pre').last().innerText()).toContain('absent.txt')
    await press('Escape')

    for (const word of ['loquat', 'medlar']) {
      await view.root.getByRole('textbox', { name: 'Search this tree' }).fill(word)
      await expect.poll(() => view.isInSight(view.selected.getByText(word))).toBe(true)
    }
    expect(await view.selected.locator('[data-cut]').count()).toBe(0)
  })

  test('a draft with attachments outlasts a reload and a lost reply, and an edit keeps them', async () => {
    const main = await converse('one')
    await view.open(main.session)
    await press('a')
    const image = { name: 'dot.png', mimeType: 'image/png', buffer: PIXEL }
    await view.root.locator('[type=file]').setInputFiles(image)
    await view.root.getByRole('button', { name: 'Remove dot.png' }).waitFor()
    const dataTransfer = await page.evaluateHandle(() => {
      const dragged = new DataTransfer()
      dragged.items.add(new File(['Notes.'], 'notes.txt'))
      return dragged
    })
    await view.canvas.dispatchEvent('dragenter', { dataTransfer })
    await page.getByText('Drag files or images here').waitFor()
    await view.canvas.dispatchEvent('drop', { dataTransfer })
    await page.getByText('Drag files or images here').waitFor({ state: 'detached' })
    await view.root.getByRole('button', { name: 'Remove notes.txt' }).waitFor()
    await view.question.fill('q-look')
    await page.reload()
    await view.open(main.session)
    expect(await view.question.inputValue()).toBe('q-look')
    await page.route(/tree\/ask/, (route) => route.fetch().then(() => route.abort()), { times: 2 })
    await view.question.press('Enter')
    await view.root.locator('form [role=alert]').waitFor()
    await view.send('q-look')
    await view.selected.getByText('a-look').waitFor()
    expect((await trees.get(main.session)).lines).toHaveLength(2)

    await press('e')
    await view.send('q-again')
    await view.selected.getByText('a-again').waitFor()
    expect(lastRequest()?.raw).toContain('"type":"image"')
    expect(lastRequest()?.raw).toContain('notes.txt')

    await press('c')
    await view.question.fill('Half a thought')
    await page.mouse.move(1000, 400)
    await page.mouse.wheel(400, 600)
    await trees.delete((await trees.get(main.session)).lines[2]?.session ?? '')
    await view.question.waitFor({ state: 'detached' })
    await view.root.getByText('You had written: Half a thought').waitFor()
    await expect.poll(() => view.shows(view.selected)).toBe(true)
  })

  test('what is typed while a reply is being lost becomes the next question', async () => {
    const main = await converse('one')
    await view.open(main.session)
    await press('a')
    await page.route(
      /tree\/ask/,
      async (route) => {
        await route.fetch()
        await view.question.fill('q-next')
        await route.abort()
      },
      { times: 1 },
    )
    await view.question.fill('q-first')
    await view.question.press('Enter')
    await view.selected.getByText('a-first').waitFor()
    await view.root.locator('form[aria-busy=false]').waitFor()
    expect(await view.question.inputValue()).toBe('q-next')
    await view.send('q-next')
    await view.selected.getByText('a-next').waitFor()
    const { lines } = await trees.get(main.session)
    expect(lines.map(({ turns }) => turns.length)).toEqual([1, 2])
  })

  test('Retry asks the chosen model, the reader follows it past its calls, and a wide table shows a match', async () => {
    const main = await converse('one')
    await view.open(main.session)
    const answer = new Dictation()
    const calls = [1, 2, 3].map((n) => ({ name: 'read', input: { file_path: `${n}.txt` } }))
    replies({ status: 400 }, { thinking: 'Hm.', text: 'Looking.', calls }, answer.reply)
    await press('a')
    await view.question.fill('q-side')
    await view.question.press('Enter')
    await view.root.getByText('Retry the answer to continue').waitFor()
    await view.root.getByRole('combobox', { name: 'Model' }).selectOption('deepseek-v4-pro')
    await view.selected.getByRole('button', { name: 'Retry' }).click()
    answer.say(`${'A line.\n\n'.repeat(40)}Midway.`)
    await view.selected.getByText('Midway.').waitFor()
    expect(lastRequest()?.model).toBe('deepseek-v4-pro')

    await view.question.press('Escape')
    await press('Enter')
    await view.reader.getByText('Looking.').waitFor()
    const table = `${'| unbreakable_heading '.repeat(12)}| yuzu |\n${'|-'.repeat(13)}|`
    answer.say(`${'\n\nA line.'.repeat(40)}\n\n${table}\n\nLatest.`)
    await expect.poll(() => view.isInSight(view.reader.getByText('Latest.'))).toBe(true)
    answer.end()
    await view.reader.getByRole('button', { name: 'Continue this branch' }).waitFor()
    await view.root.getByRole('textbox', { name: 'Search this tree' }).fill('yuzu')
    for (const part of [view.reader, view.selected]) {
      await expect.poll(() => view.isInSight(part.getByText('yuzu'))).toBe(true)
    }
  })

  test('two models answer side by side, and one branch becomes a conversation', async () => {
    const main = await converse('one')
    await view.open(main.session)
    host.model.script = ({ model, body }) => `By ${model} at ${body.output_config?.effort}.`
    await press('a')
    await view.root.getByRole('button', { name: 'Ask another model too' }).click()
    await view.root.getByRole('combobox', { name: 'Reasoning effort' }).last().selectOption('max')
    await view.root.getByText('gives up the provider’s cache').waitFor()
    await view.send('q-which')
    const both = view.root.getByRole('region', { name: 'Compare side by side' })
    await both.getByText('By deepseek-flash at high.').waitFor()
    await both.getByText('By deepseek-v4-pro at max.').waitFor()
    expect(await both.getByText('Cache may miss').count()).toBe(1)

    await both.getByRole('button', { name: 'Continue this branch' }).first().click()
    await both.locator('form').getByText('q-which · deepseek-flash (high)').waitFor()
    await view.root.getByRole('combobox', { name: 'Reasoning effort' }).selectOption('low')
    await view.send('q-cheaper')
    await both.getByText('By deepseek-flash at low.').waitFor()
    await both.getByRole('combobox', { name: 'Second branch' }).selectOption('Main conversation')
    await both.getByText('a-one').first().waitFor()

    await both.getByRole('button', { name: 'More actions' }).nth(2).click()
    await page.getByRole('menuitem', { name: 'Promote to a conversation' }).click()
    await page.locator('[data-chat-turn]').getByText('By deepseek-flash at low.').waitFor()
    await hostComposer().waitFor()
  })
})

describe.each([
  {
    locale: 'en-US',
    waiting: 'Can be sent once the answer has ended',
    retryFirst: 'Retry the answer to continue this branch',
    retry: 'Retry',
    failed: '“Bring conclusion back” failed: The key has expired.',
  },
  {
    locale: 'zh-CN',
    waiting: '回答结束后即可发送',
    retryFirst: '重试回答后才能继续此分支',
    retry: '重试',
    failed: '“带回结论”失败：The key has expired.',
  },
])('in $locale', ({ locale, ...words }) => {
  let before: Tab
  const use = (next: Tab): void => {
    ;[tab, page, view] = [next, next.page, new TreeView(next.page)]
  }
  beforeAll(async () => {
    before = tab
    use(await openTab(browser, host, { locale }))
  })
  afterAll(async () => {
    await page.context().close()
    use(before)
  })

  test('typing on after a question writes the next one, and runs no command', async () => {
    const { session } = await converse('one')
    await view.open(session)
    const answer = dictate()
    await press('a')
    await page.keyboard.type('q-side\nq-as')
    await view.root.getByText(words.waiting).waitFor()
    await page.keyboard.type('bend\n')
    expect(await view.question.inputValue()).toBe('q-asbend')

    answer.say('a-side')
    answer.end()
    await view.root.getByText(words.waiting).waitFor({ state: 'detached' })
    host.model.script = () => ({ status: 401, message: 'The key has expired.' })
    await page.keyboard.type('\nq-last')
    await view.root.getByText(words.retryFirst).waitFor()
    host.model.script = echo
    await view.selected.getByRole('button', { name: words.retry }).click()
    await view.selected.getByText('a-asbend').waitFor()
    await view.root.locator('[type=submit]').click()
    await view.selected.getByText('a-last').waitFor()
    expect(said(lastRequest())?.slice(2)).toEqual([
      'q-side',
      'a-side',
      'q-asbend',
      'a-asbend',
      'q-last',
    ])
  })

  test('a conclusion that fails says so, and why', async () => {
    const main = await converse('one')
    await trees.ask(main, 'q-side')
    await view.open(main.session)
    host.model.script = () => ({ status: 401, message: 'The key has expired.' })
    await press('ArrowRight', 'ArrowRight', 'b')
    await expect.poll(() => view.root.getByRole('alert').textContent()).toBe(words.failed)
  })

  test('cards show whole, with their buttons, in a window 400 px wide', async () => {
    const main = await converse('one')
    await trees.ask(main, 'q-side')
    await view.open(main.session)
    const expectWhole = async (text: string): Promise<void> => {
      await view.selected.getByText(text).waitFor()
      await expect.poll(() => view.shows(view.selected)).toBe(true)
      expect(
        await view.selected.evaluate((card) => card.getBoundingClientRect().width),
      ).toBeGreaterThan(280)
      for (const button of await view.selected.getByRole('button').all()) {
        await expect.poll(() => view.shows(button)).toBe(true)
      }
    }
    await page.setViewportSize({ width: 400, height: 800 })
    await expectWhole('a-one')
    await press('Shift+ArrowRight', 'ArrowRight', 'End')
    await expectWhole('a-side')
    expect(await view.selected.evaluate((card) => card.scrollWidth - card.clientWidth)).toBe(0)
    await press('?')
    const last = page.getByRole('dialog').locator('dd').last()
    await last.scrollIntoViewIfNeeded()
    const { x = 0, y = 0, width = 0, height = 0 } = (await last.boundingBox()) ?? {}
    expect([width > 0, x + width <= 400, y + height <= 800]).toEqual([true, true, true])
  })
})

test('continuing a branch fetches the tree once', async () => {
  const main = await converse('one')
  await trees.ask(main, 'q-side')
  // Each event of the stream would fetch it too.
  await page.route(/fathom\/events/, (route) => route.abort())
  onTestFinished(() => page.unrouteAll())
  await view.open(main.session)
  await press('Shift+ArrowRight', 'ArrowRight', 'End', 'c')
  let fetches = 0
  await page.route(/tree\/get/, (route) => {
    fetches++
    return route.continue()
  })
  await view.send('q-more')
  await view.item('Question: q-more').waitFor()
  await view.places()
  expect(fetches).toBe(1)
})

test('from afar, a long tree is blocks that show their state and take clicks and keys', async () => {
  const turns = Array.from({ length: 60 }, (_, n) => ({ ask: `q-${n}`, answer: `a-${n}.` }))
  const session = await seed(host, { title: 'Far', workspace: 'workspace', turns })
  host.model.script = () => ({ status: 401, message: 'The key has expired.' })
  await host.ask(session, 'q-doomed')
  await page.reload()
  await view.open(session)
  await press('Home', '0')
  const blocks = (tone: string) => view.canvas.locator(`[data-tone=${tone}]`)
  const fill = (tone: string) => blocks(tone).evaluate((path) => getComputedStyle(path).fill)
  expect([await fill('selected'), await fill('failed')]).toEqual([
    'rgb(65, 118, 230)',
    'rgb(236, 19, 19)',
  ])
  await view.places()
  expect(await view.canvas.getByRole('treeitem').count()).toBe(1)

  const failed = await blocks('failed').boundingBox()
  if (!failed) throw new Error('The failed answer is not drawn.')
  const [x, y] = [failed.x + failed.width / 2, failed.y + failed.height / 2]
  await page.mouse.click(x, y)
  expect(await view.selected.getAttribute('data-status')).toBe('failed')
  expect(await blocks('selected').boundingBox()).toEqual(failed)
  expect(await press('ArrowUp')).toBe('Question: q-doomed')
  expect((await blocks('selected').boundingBox())?.y).toBeLessThan(failed.y)

  await press('0')
  await view.places()
  await page.mouse.dblclick(x, y)
  await view.selected.getByText('The key has expired.').waitFor()
  await blocks('failed').waitFor({ state: 'detached' })
})

describe('a grown tree', () => {
  let main: Place
  let first: Place
  let nested: Place

  beforeAll(async () => {
    host.model.script = echo
    main = await converse('one', 'two')
    first = await trees.ask(main, 'q-first')
    await trees.ask(main, 'q-second')
    nested = await trees.ask(first, 'q-nestedQuince')
    await trees.ask(first, 'q-later', 'continue')
  })
  beforeEach(async () => {
    await view.open(main.session)
    await view.canvas.focus()
    await press('Escape', 'z', 'Home', '1')
  })
  const items = () => expect.poll(() => view.branchItems())
  const capsules = ['Branch: q-first', 'Branch: q-second']
  const cards = ['Question: q-first', 'Answer: a-first', 'Question: q-later', 'Answer: a-later']

  test('opens one level at a time, or all with Alt, and shows what goes on out of sight', async () => {
    await items().toEqual([])
    await view.dot('Answer: a-one').click()
    await items().toEqual(capsules)
    await button('Branch: q-first', 'q-first').click()
    await items().toEqual([capsules[0], ...cards, capsules[1]])
    await view.root.getByRole('button', { name: 'Collapse all' }).click()
    await items().toEqual([])
    await view.dot('Answer: a-one').click({ modifiers: ['Alt'] })
    await items().toContain('Answer: a-nestedQuince')
    await press('z')

    const colour = () =>
      view.dot('Answer: a-one').evaluate((dot) => getComputedStyle(dot).backgroundColor)
    const gate = new EventEmitter()
    const failure = once(gate, 'fail').then(() => ({ status: 401 }))
    host.model.script = () => failure
    const doomed = await trees.start(nested, 'q-doomed')
    await button('Answer: a-one', '2 branches, answering').waitFor()
    expect(await colour()).toBe('rgb(65, 118, 230)')
    gate.emit('fail')
    await button('Answer: a-one', '2 branches, has a failed answer').waitFor()
    expect(await colour()).toBe('rgb(236, 19, 19)')
    await trees.delete(doomed.session)
  })

  test('can be walked, named and read by keyboard', async () => {
    expect(await press('ArrowDown', 'ArrowDown')).toBe('Answer: a-one')
    expect(await press('ArrowRight', 'ArrowRight', 'ArrowDown')).toBe('Branch: q-second')
    await press('n')
    await page.keyboard.type('Plan B\n')
    await expect.poll(selected).toBe('Branch: Plan B')
    await trees.post('rename', {
      session: (await trees.get(main.session)).lines[2]?.session,
      name: '',
    })

    expect(await press('ArrowUp', 'Shift+ArrowRight', 'ArrowDown', 'ArrowDown')).toBe(
      'Answer: a-first',
    )
    expect(await press('ArrowRight', 'End', 'Enter')).toBe('Answer: a-nestedQuince')
    await expect
      .poll(async () =>
        (await view.reader.locator('article').allInnerTexts()).join(' ').match(/\b[qa]-\w+/g),
      )
      .toEqual(['q-one', 'a-one', 'q-first', 'a-first', 'q-nestedQuince', 'a-nestedQuince'])
    await press('Escape')
    expect(await view.reader.count()).toBe(0)
    expect(await press('ArrowLeft', 'ArrowLeft', 'ArrowLeft')).toBe('Answer: a-first')
  })

  test('pans, zooms, fits and focuses', async () => {
    await view.dot('Answer: a-one').click({ modifiers: ['Alt'] })
    const root = view.item('Branch: Main conversation')
    const corner = async () =>
      (await view.places())['Branch: Main conversation']?.split(',').map(Number) ?? []
    const [x = 0, y = 0] = await corner()
    await page.mouse.move(1800, 300)
    await page.mouse.down()
    await page.mouse.move(1830, 340, { steps: 2 })
    await page.mouse.up()
    await page.mouse.wheel(0, 15)
    await expect.poll(corner).toEqual([x + 30, y + 25])
    await view.root.getByRole('button', { name: 'Zoom in' }).click()
    expect((await root.boundingBox())?.width).toBe(500)
    await view.root.getByRole('img', { name: 'Minimap' }).click({ position: { x: 105, y: 80 } })
    await expect
      .poll(() => root.evaluateAll(([it]) => it?.getBoundingClientRect().x ?? 0))
      .toBeLessThan(280)
    await view.root.getByRole('button', { name: 'Fit to screen' }).click()
    await view.places()
    for (const item of await view.canvas.getByRole('treeitem').all())
      expect(await view.shows(item)).toBe(true)

    await press('Home', '1', '+', '+')
    await view.places()
    expect(await view.shows(root)).toBe(true)

    await press('0')
    await view.item('Question: q-first').click()
    await press('f')
    const opacity = (label: string) =>
      view.item(label).evaluate((item) => getComputedStyle(item).opacity)
    expect(
      await Promise.all(['Answer: a-one', 'Answer: a-later', 'Answer: a-two'].map(opacity)),
    ).toEqual(['1', '1', '0.3'])
  })

  test('its search, and that of the history, open the ancestors of a hit', async () => {
    await press('/')
    await page.keyboard.type('ＱＵＩＮＣＥ')
    await view.root.getByText('1 / 2').waitFor()
    expect(await selected()).toBe('Question: q-nestedQuince')
    expect(await press('Enter')).toBe('Answer: a-nestedQuince')
    await expect.poll(() => view.marks()).toContain('Quince')
    await press('Escape', 'z')

    await view.openSession((await converse('elsewhere')).session)
    const dialog = new SearchDialog(page)
    await dialog.open()
    await dialog.search('"q-nestedQuince"')
    expect(await dialog.options.count()).toBe(1)
    await dialog.query.press('Enter')
    await expect.poll(selected).toBe('Question: q-nestedQuince')
    await expect.poll(() => view.shows(view.selected)).toBe(true)
  })

  test('is exported as Markdown, whole or by path', async () => {
    const exported = async (item: string) => {
      await view.root.getByRole('button', { name: 'Export as Markdown' }).click()
      const download = page.waitForEvent('download')
      await page.getByRole('menuitem', { name: item }).click()
      return readFileSync(await (await download).path(), 'utf8')
    }
    await press('ArrowDown', 'ArrowDown', 'ArrowRight', 'ArrowRight')
    expect((await exported('this path')).match(/\ba-\w+/g)).toEqual(['a-one', 'a-first', 'a-later'])
    expect(await exported('whole tree')).toBe(
      (await host.sandbox.fathom('tree', main.session)).stdout,
    )
  })

  test("a conclusion goes into the parent's composer, unsent", async () => {
    await page.getByRole('tab', { name: 'Chat' }).click()
    await hostComposer().fill('My draft.')
    await hostComposer().press('Home')
    await view.tab.click()
    await view.dot('Answer: a-one').click({ modifiers: ['Alt'] })
    host.model.script = () => 'In short:\nquince.'
    await view.pick('Branch: q-nestedQuince', 'Bring conclusion back')
    expect(await view.question.inputValue()).toBe('In short:\nquince.')
    await press('Escape')

    await view.pick('Branch: q-first', 'Bring conclusion back')
    await expect
      .poll(() => hostComposer().innerText())
      .toMatch(/^My draft\.\n+In short:\n+quince\.\s*$/)
    expect(lastRequest()?.prompt.match(/\ba-\w+/g)).toEqual(['a-first', 'a-later'])
    expect([main, first].map(({ session }) => trees.requests(session).length)).toEqual([2, 2])
  })

  test('a slow conclusion spares a question being typed, and outlasts a visit elsewhere', async () => {
    const elsewhere = await converse('away')
    const gate = new EventEmitter()
    const summarize = async (branch: string, text: string): Promise<() => Promise<unknown>> => {
      const written = once(gate, 'write').then(() => text)
      host.model.script = () => written
      const reply = page.waitForResponse(/tree\/summarize/)
      await view.pick(branch, 'Bring conclusion back')
      return async () => gate.emit('write') && (await reply).finished()
    }
    await view.dot('Answer: a-one').click({ modifiers: ['Alt'] })
    let finish = await summarize('Branch: q-nestedQuince', 'Too late.')
    await button('Answer: a-two', 'Ask follow-up').click()
    await view.question.fill('My own')
    await finish()
    await view.root.getByText('Summary of “q-nestedQuince”: Too late.').waitFor()
    expect(await view.question.inputValue()).toBe('My own')
    await press('Escape')

    finish = await summarize('Branch: q-first', 'Kept for later.')
    await view.openSession(elsewhere.session)
    await finish()
    await page.getByText('is waiting in Tree View').waitFor()
    await view.openSession(main.session)
    await view.root.getByText('Too late.').waitFor()
    await view.root.getByRole('button', { name: 'Discard' }).first().click()
    await view.root.getByRole('button', { name: 'Put in the composer' }).click()
    await expect.poll(() => hostComposer().innerText()).toMatch(/Kept for later\.\s*$/)
  })

  test('is deleted from only after a confirmation with exact counts', async () => {
    await view.dot('Answer: a-one').click()
    await view.pick('Branch: q-first', 'Delete branch')
    const dialog = page.getByRole('dialog', { name: 'Delete this branch?' })
    await dialog.getByText('2 branches and 6 messages').waitFor()
    await dialog.getByText('log files remain').waitFor()
    await page.keyboard.press('Enter')
    await dialog.waitFor({ state: 'detached' })
    await items().toEqual(capsules)

    await button('Branch: q-first', 'q-first').click()
    await view.root.getByRole('textbox', { name: 'Search this tree' }).fill('a-later')
    await view.root.getByText('1 / 1').waitFor()
    await button('Answer: a-first', 'Ask follow-up').click()
    await view.pick('Branch: q-first', 'Delete branch')
    await dialog.getByRole('button', { name: 'Delete' }).click()
    await items().toEqual([capsules[1]])
    await view.question.waitFor({ state: 'detached' })
    await view.root.getByText('No matches').waitFor()
  })
})

test('after a restart, another browser has the same view, and the branches of a deleted conversation', async () => {
  const turns = Array.from({ length: 40 }, (_, n) => ({
    ask: `q-${n}`,
    answer: `a-${n}.\n\n${'- item\n'.repeat(n % 5)}`,
  }))
  const session = await seed(host, { title: 'Long', workspace: 'workspace', turns })
  // The sidebar lists only the latest conversations.
  await host.ask(session, 'q-latest')
  await trees.ask({ session, turn: 20 }, 'q-middle')
  await page.reload()
  await view.open(session)
  await view.root.getByRole('textbox', { name: 'Search this tree' }).fill('a-middle')
  await expect.poll(selected).toBe('Answer: a-middle')
  await view.places()
  await press('Escape', '-')
  await view.places()
  const before = await view.selected.boundingBox()
  await expect.poll(() => trees.post('view', { session })).toMatchObject({ zoom: 0.8 })

  const doomed = await converse('doomed')
  await trees.ask(doomed, 'q-survivor')
  await page.close()
  await host.halt()
  rmSync(dirname(trees.log(doomed.session)), { recursive: true })
  await host.boot()
  tab = await openTab(browser, host, { viewport: { width: 1920, height: 1080 }, locale: 'zh-CN' })
  view = new TreeView(tab.page)
  await view.open(session)
  await view.places()
  expect(await selected()).toBe('回答: a-middle')
  const after = await view.selected.boundingBox()
  for (const side of ['x', 'y', 'width'] as const) {
    expect(Math.abs((after?.[side] ?? 0) - (before?.[side] ?? Number.NaN))).toBeLessThanOrEqual(1)
  }

  const dialog = new SearchDialog(tab.page)
  await dialog.open()
  await dialog.search('"a-survivor"')
  await dialog.query.press('Enter')
  const orphan = tab.page.getByRole('dialog', { name: '已删除对话的分支' })
  await orphan.getByRole('treeitem', { name: 'a-survivor', selected: true }).waitFor()
  await orphan.getByRole('treeitem', { name: 'a-doomed' }).waitFor()
}, 300_000)
