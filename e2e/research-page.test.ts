/** Starting, watching and steering runs from the research page, its history, and the chat. */

import { existsSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Browser, Locator } from 'playwright-core'
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest'
import { launchBrowser, openTab, type Tab } from './rig/browser.ts'
import { pdf, xlsx } from './rig/documents.ts'
import { calling, hang, WEB_TOOLS } from './rig/research.ts'
import { order, ResearchHost } from './rig/research-host.ts'
import { ask, finishedRun, gate, ResearchPage } from './rig/research-page.ts'

let rig: ResearchHost
let browser: Browser
let tab: Tab
let ui: ResearchPage

beforeAll(async () => {
  ;[rig, browser] = await Promise.all([ResearchHost.start(), launchBrowser()])
  await rig.host.sandbox.install('headless')
  await rig.host.newSession()
  tab = await openTab(browser, rig.host)
  ui = new ResearchPage(tab.page)
})
beforeEach(async ({ onTestFailed }) => {
  // A dialog that was left open would fail every later test.
  onTestFailed(async () => void (await tab.page.reload()))
  await rig.reset()
  await rig.host.configure({ deepsearchSubagents: 1 })
})
afterEach(() => expect(tab.errors).toEqual([]))
afterAll(async () => {
  await browser?.close()
  await rig?.host.stop()
})

/** Keeps researchers reading what they have fetched, until the function returned is called. */
function holdReaders(): () => void {
  const { opened, open } = gate()
  rig.script.steps.investigate = ({ results }) =>
    results[0]?.name === 'web_fetch' ? opened : undefined
  return open
}

describe('a deep search', () => {
  test('says why it cannot start, then runs with what the form was given', async () => {
    const notes = join(rig.host.sandbox.workspace, 'notes.txt')
    await ui.open()
    await ui.pick('Rounds', '2 rounds')
    await ui.button('Purpose, questions and files').click()
    await ui.field('Purpose').fill('a council vote')
    await ui.field('Your own questions').fill('1. What does it cost?\n\n')
    await ui.field('Reference files').fill(notes)
    await ui.start('Tidal power')
    await tab.page.getByRole('dialog').getByText('notes.txt').waitFor()
    await ui.confirm('Cancel')
    await ui.start('Tidal power '.repeat(400))
    await ui.confirm('Start without it')
    expect(await ui.root.getByRole('alert').textContent()).toMatch(
      /did not start.*topic may have at most/,
    )

    writeFileSync(notes, 'Our harbour has 12 moorings.\n')
    await ui.start('Tidal power')
    await ui.status('Finished')
    await ui.body.waitFor()
    expect(rig.script.of('investigate')[0]?.block('question')).toEqual(['What does it cost?'])
    expect(rig.script.of('write')[0]?.block('purpose')).toEqual(['a council vote'])
    await ui.button('Round 1').click()
    await ui.body.getByText('Our harbour has 12 moorings.').waitFor()
    expect(await ui.button('Round 2').count()).toBe(1)

    await ui.button('Back').click()
    await ui.pick('Rounds', '1 round')
    expect(await ui.field('Topic').inputValue()).toBe('')
  })

  test('asks its questions and offers its plan in place', async () => {
    const questions = [
      { question: 'Where?', options: ['Wales', 'Fife'], assumption: 'Anywhere will do.' },
      { question: 'When?', options: [], assumption: 'Today.' },
    ]
    rig.script.steps.clarify = () => JSON.stringify({ questions })
    rig.script.steps.gaps = () => JSON.stringify({ gaps: [], conflicts: [] })
    await ui.open()
    await ui.pick('Mode', 'Adaptive depth')
    await ui.pick('Depth', 'Quick, up to 2 rounds')
    await ui.start('Wave power')
    await ui.status('Needs your answer')
    await ui.button('Fife').click()
    await ui.field('Or in your own words').first().press('Enter')
    expect(
      await ui.field('Or in your own words').last().and(tab.page.locator(':focus')).count(),
    ).toBe(1)
    await ui.button('Continue').click()
    await ui.root.getByText('Assumed: Today.').waitFor()
    expect(rig.script.of('plan')[0]?.prompt).toContain('Fife')

    rig.script.steps.plan = () => JSON.stringify({ questions: ['Second plan', 'Unwanted'] })
    await ui.field('Or say what to change').fill('Fewer, please')
    expect(await ui.button('Start research').isDisabled()).toBe(true)
    await ui.button('Plan again').click()
    await expect.poll(() => ui.field('Sub-question 1').inputValue()).toBe('Second plan')
    expect(rig.script.of('plan')[1]?.block('feedback')).toEqual(['Fewer, please'])
    await ui.field('Sub-question 1').fill('Edited')
    for (const name of ['History', 'Deep search']) await ui.root.getByRole('tab', { name }).click()
    await ui.button('Remove sub-question 2').click()
    await ui.root.getByRole('tabpanel').and(tab.page.locator(':focus')).waitFor()
    await ui.button('Add a sub-question').click()
    await tab.page.keyboard.type('Added')
    await ui.button('Start research').click()
    await ui.status('Finished')
    const researched = rig.script.started('investigate').flatMap(({ block }) => block('question'))
    expect(researched).toEqual(['Edited', 'Added'])
    expect(await ui.button('Final report').getAttribute('aria-current')).toBe('page')

    await ui.button('Back').click()
    await ui.pick('Mode', 'Fixed rounds')
  })

  test('shows what is being read, survives a reload, and is steered', async () => {
    const release = holdReaders()
    await ui.open()
    await ui.start('Heat pumps')
    await ui
      .card('Heat pumps: benefits')
      .getByText(/^Reading [\w-]+\.example\/\d+$/)
      .waitFor()
    const tokens = ui.root.getByRole('progressbar', { name: 'Tokens' })
    expect(await tokens.getAttribute('max')).toBe('5000000')
    expect(Number(await tokens.getAttribute('value'))).toBeGreaterThan(0)
    expect(await ui.root.getByRole('progressbar', { name: 'Time' }).getAttribute('max')).toBe(
      '1200000',
    )
    const writing = gate()
    rig.script.steps.write = () => writing.opened

    await tab.page.reload()
    await ui.field('Steer the run').fill('Leave out gas')
    for (const name of ['History', 'Deep search']) await ui.root.getByRole('tab', { name }).click()
    await ui.field('Steer the run').press('Enter')
    await ui.root.getByRole('region', { name: 'Your notes' }).getByText('Leave out gas').waitFor()
    release()

    await ui.root
      .getByRole('region', { name: 'Open gaps' })
      .getByText('Heat pumps: outlook')
      .waitFor()
    await ui.button('Transcript', ui.card('Heat pumps: benefits')).click()
    await tab.page.getByRole('dialog').getByText('web_search', { exact: true }).click()
    await tab.page
      .getByRole('dialog')
      .getByText(/"url":"http:..surveys/)
      .first()
      .waitFor()
    await tab.page.keyboard.press('Escape')
    await ui.button('Open quote E1').click()
    expect(await ui.storedPage.locator('mark').textContent()).toMatch(/^(Survey|Field trial) \d+/)
    await ui.button('Close').click()

    writing.open()
    await ui.status('Finished')
    expect(rig.script.of('write')[0]?.block('notes')).toEqual(['Leave out gas'])
  })

  test('counts down to its plan, waits once that is edited, and marks private words in it', async () => {
    const notes = join(rig.host.sandbox.workspace, 'berths.txt')
    writeFileSync(notes, 'Our berths at Quillfeather are full.\n')
    await rig.host.configure({ questionTimeoutSec: 4 })
    rig.script.steps.plan = () =>
      JSON.stringify({ questions: ['Berths near Quillfeather', 'Berths'] })
    rig.script.steps.gaps = () => JSON.stringify({ gaps: [], conflicts: [] })
    await ui.open('History')
    await ui.button('All').click()
    await ask(rig.host, 'start', {
      kind: 'deep_research',
      topic: 'Berths',
      depth: 1,
      planReview: true,
      referencePaths: [notes],
    })
    await ui.button('Berths').click()
    await ui.root.getByText(/it goes on in \d/).waitFor()
    await ui.field('Sub-question 2').fill('# of berths:')
    await ui.root.getByText('It waits for you.').waitFor()
    expect(await ui.root.locator('mark').allTextContents()).toEqual(['Quillfeather'])
    await ui.button('Start research').click()
    await ui.status('Finished')
    expect(rig.host.web.searched.toSorted()).toEqual(['# of berths:', 'Berths near Quillfeather'])
  })

  test('shows the wait that a provider asks for, and offers a round for a note that came too late', async () => {
    const verifying = gate()
    rig.script.steps.verify = () => verifying.opened
    rig.script.steps.plan = () =>
      rig.script.of('plan').length === 1
        ? { status: 429, headers: { 'retry-after': '2' } }
        : undefined
    await ui.open()
    await ui.start('Busy day')
    await ui.root.getByText(/^Trying again in 0:0[12]/).waitFor()
    await expect.poll(() => rig.script.of('verify')).toHaveLength(1)
    await ui.field('Steer the run').fill('Only Sundays')
    await ui.field('Steer the run').press('Enter')
    await ui.root.getByText('Only Sundays (not used yet)').waitFor()
    verifying.open()
    const late = ui.root.getByRole('status').filter({ hasText: 'came too late' })
    await ui.button('One more round', late).click()
    await ui.confirm('Start')
    await ui.button('Round 2').waitFor()
    expect(rig.script.of('split')[0]?.block('notes')).toEqual(['Only Sundays'])
  })

  test('that finds nothing says so, and boasts of no audit', async () => {
    rig.host.web.search = () => []
    await ui.open()
    await ui.start('Unheard of')
    await ui.root.getByText('Reword the topic').waitFor()
    expect(await ui.button('Audit passed').count()).toBe(0)
  })

  test('that can fetch no page fails, lists them with their causes, and is resumed', async () => {
    const { web } = rig.host
    const { search, fetch } = web
    const urls = Array.from({ length: 8 }, (_, n) => `http://down-${n}.example/`)
    web.search = () => urls.map((url) => ({ url, title: 'Down', snippet: 'Down.' }))
    web.fetch = () => ({ status: 404 })
    await ui.open()
    await ui.start('Cut off')
    await ui.status('Failed')
    expect(await ui.root.getByRole('alert').textContent()).toMatch(/404.*then resume/)
    const failed = ui.root.getByRole('region', { name: '8 pages could not be read' })
    const lines = (): Promise<string[]> => failed.getByRole('listitem').allTextContents()
    await expect.poll(lines).toHaveLength(3)
    await ui.button('Show all 8', failed).press('Enter')
    expect(await lines()).toEqual(Array(8).fill(expect.stringMatching(/^down-\d\.example.* .*404/)))

    Object.assign(web, { search, fetch })
    await ui.button('Resume').click()
    await ui.body.getByText('of them reported a gain').waitFor()
  })

  test('says when a researcher looks through a document, and reads on', async () => {
    const url = 'http://manual.example/'
    rig.host.web.pages.set(url, `# Manual\n\n${'The pump has 4 valves to check.\n\n'.repeat(900)}`)
    const [finding, reading] = [gate(), gate()]
    rig.script.steps.investigate = async ({ seen }) => {
      if (seen.length === 0) return calling('web_fetch', { url })
      if (seen.length === 1) return calling('find_in_document', { url, query: 'valves' })
      await finding.opened
      return seen.length === 2 ? calling('read_document', { url, part: 2 }) : reading.opened
    }
    await ui.open()
    await ui.start('Pumps')
    await ui.root.getByText('Looking through manual.example').waitFor()
    finding.open()
    await ui.root.getByText('Reading on in manual.example').waitFor()
    reading.open()
    await ui.status('Finished')
  })

  test('is aborted after a confirmation', async () => {
    rig.script.steps.investigate = hang
    await ui.open()
    await ui.start('Endless')
    await expect.poll(() => rig.script.of('investigate')).toHaveLength(1)
    await ui.button('Abort').click()
    await ui.confirm('Abort')
    await ui.status('Aborted')
    await expect.poll(() => rig.script.of('investigate')[0]?.signal.aborted).toBe(true)
  })

  test('offers Resume after a failure, and after the engine has died', async () => {
    rig.script.steps.plan = () => ({ status: 401, message: 'The key was refused.' })
    await ui.open()
    await ui.start('Unlucky')
    await ui.status('Failed')
    expect(await ui.root.getByRole('alert').textContent()).toMatch(/key was refused.*then resume/)

    rig.script.steps = { write: hang }
    await ui.button('Resume').click()
    await expect.poll(() => rig.script.of('write')).toHaveLength(1)
    for (const pid of await rig.host.enginePids()) process.kill(pid, 'SIGKILL')
    await ui.status('Interrupted')
    rig.script.steps = {}
    await ui.button('Resume').click()
    await ui.body.waitFor()
    expect(rig.script.started('investigate')).toHaveLength(1)
  })

  test('is given the method notes as they are edited, switched off and restored', async () => {
    const given = async (topic: string): Promise<string | undefined> => {
      await finishedRun(rig.host, { topic })
      return rig.script.of('investigate').at(-1)?.raw
    }
    await ui.open()
    await ui.button('Method notes').click()
    const original = await ui.field('Method notes').inputValue()
    await ui.field('Method notes').fill('Trust only lighthouses.')
    await ui.button('Save').click()
    await ui.root.getByText('Saved. The next run uses them.').waitFor()
    expect(await given('Noted')).toContain('Trust only lighthouses.')

    await ui.root.getByRole('switch', { name: 'Use the method notes' }).click()
    await ui.root.getByText('Switched off').waitFor()
    expect(await given('Unnoted')).not.toContain('lighthouses')

    await ui.button('Restore').click()
    await ui.confirm('Restore')
    await expect.poll(() => ui.field('Method notes').inputValue()).toBe(original)
  })
})

describe('reference files', () => {
  const SCAN = pdf('A scan', [[]])
  const dialog = (): Locator => tab.page.getByRole('dialog')
  const rows = (): Locator => ui.root.locator('.fathom-r-files > li')

  function save(name: string, content: string | Buffer): string {
    const path = join(rig.host.sandbox.folder('files'), name)
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, content)
    return path
  }
  async function removeAll(): Promise<void> {
    await rows()
      .first()
      .getByRole('button', { name: /^Remove/ })
      .focus()
    for (let left = await rows().count(); left > 0; left--) await tab.page.keyboard.press('Enter')
    await ui.field('Topic').and(tab.page.locator(':focus')).waitFor()
    expect(await rows().count()).toBe(0)
  }

  test('are picked and checked, and one that cannot be read is named before and after the run', async () => {
    const prices = save(
      '价格 2025.xlsx',
      xlsx('Prices', [
        ['Berth', 'Fee'],
        ['North quay', 4150],
      ]),
    )
    await ui.open()
    await ui.pickFiles([prices, save('scan.pdf', SCAN)])
    await ui
      .file('价格 2025.xlsx')
      .getByText(/^\d+ characters$/)
      .waitFor()
    await ui
      .file('scan.pdf')
      .getByText(/scanned/i)
      .waitFor()
    await tab.page.reload()
    await ui.start('Harbour fees')
    expect(await dialog().textContent()).toMatch(/1 file cannot be read.*scan\.pdf.*scanned/i)
    expect(rig.host.model.requests).toEqual([])

    await ui.confirm('Start without it')
    await ui.body.getByText('4150').waitFor()
    const top = ui.root.locator('.fathom-r-title + .fathom-r-banner')
    expect(await top.textContent()).toMatch(/scan\.pdf.*scanned/i)
    await ui.button('Progress').click()
    const unread = ui.root.getByRole('status').filter({ hasText: 'could not be read' })
    expect(await unread.textContent()).toMatch(/scan\.pdf.*scanned/i)
    await ui.open()
    expect(await rows().count()).toBe(0)
  })

  test('are sent whole in pieces, and Start waits for them unless it is cancelled', async () => {
    const text = `${'x'.repeat(99)}\n`.repeat(45_000).trim()
    const [sizes, held] = [[] as number[], gate()]
    await tab.page.route('**/research/upload', async (route) => {
      const size = Buffer.from(route.request().postDataJSON().data, 'base64').length
      if (sizes.push(size) === 2) await held.opened
      await route.continue()
    })
    await ui.open()
    await ui.pickFiles([save('long.txt', text)])
    await ui.file('long.txt').getByText('Sending, 93%').waitFor()
    await ui.start('Patience')
    await ui.button('Cancel').click()
    rig.script.steps.plan = hang
    await ui.button('Start deep search').click()
    await ui.root.getByText('The run starts once the files are checked.').waitFor()
    expect(rig.host.model.requests).toEqual([])

    held.open()
    await ui.status('Running')
    await tab.page.unrouteAll()
    expect(sizes).toEqual([4 << 20, text.length - (4 << 20)])
    const { runs } = await ask(rig.host, 'history', {})
    const [{ dir = '' } = {}, ...others] = runs.filter(({ topic }) => topic === 'Patience')
    const { state } = await ask(rig.host, 'state', { dir })
    await ask(rig.host, 'abort', { dir })
    expect(others).toEqual([])
    expect(state.brief.references.map((path) => readFileSync(path, 'utf8') === text)).toEqual([
      true,
    ])
  })

  test('are dropped beside a chat, which gets none: files, a folder and links', async () => {
    save('survey/2024/notes.txt', 'Twelve boats.')
    save('survey/.env', 'SECRET=1')
    const folder = dirname(save('survey/map.pdf', SCAN))
    const huge = save('huge.csv', '')
    truncateSync(huge, (100 << 20) + 1)
    const session = await rig.host.newSession({ title: 'Beside' })
    await rig.host.ask(session, 'Hello')
    await ui.openConversation(session)
    await tab.page.getByRole('button', { name: /^Open right/ }).click()
    await tab.page.getByText('Research a topic, and check').click()
    await ui.root.getByRole('tab', { name: 'Deep search' }).dblclick()

    const drop = await ui.drag({ files: [save('memo.md', '四百天'), folder, huge] })
    await ui.root.getByText('Drop to add reference files').waitFor()
    await drop()
    await ui.file('memo.md').getByText('3 characters').waitFor()
    await ui.file('huge.csv').getByText('larger than 100 MiB').waitFor()
    expect(await ui.file('survey').textContent()).toMatch(
      /1 file · 13 characters · 1 file cannot be read.*map\.pdf.*scanned/i,
    )
    expect(await tab.page.getByText('memo.md').count()).toBe(1)

    const link = pathToFileURL(save('a b.txt', 'Linked.')).href
    // What Chrome gives a page for a link to a file. Its headless shell lets the link through.
    const blocked = 'about:blank#blocked'
    await (await ui.drag({ link: blocked }))()
    await tab.page.getByText('That link could not be used').waitFor()
    await (await ui.drag({ link: blocked, text: link }))()
    await ui.file('a b.txt').getByText('7 characters').waitFor()
    await (await ui.drag({ link: 'http://tides.example/' }))()
    await expect.poll(() => ui.field('Topic').inputValue()).toBe('http://tides.example/')
    await removeAll()
  })

  test('are named by path, and those in the settings are checked too', async () => {
    const folder = dirname(save('papers/one.txt', 'One.'))
    await rig.host.configure({ referencePaths: save('saved.pdf', SCAN) })
    await ui.open()
    await ui.button('Purpose, questions and files').click()
    save('papers/two.txt', 'Two.')
    await ui.field('Reference files').fill(`"${save('quoted.txt', 'Quoted.')}"\n${folder}`)
    await ui.field('Reference files').press('Enter')
    await ui.file('quoted.txt').getByText('7 characters').waitFor()
    await ui.file(folder).getByText('2 files').waitFor()
    await ui.start('Checked')
    await dialog().getByText('saved.pdf').waitFor()
    await tab.page.keyboard.press('Escape')

    await rig.host.configure({ referenceEnabled: false })
    await ui.root.getByText('No file will be read').waitFor()
    await ui.start('Checked')
    expect(await dialog().textContent()).toMatch(/quoted\.txt.*switched off/)
    await ui.confirm('Cancel')
    await removeAll()
    expect(rig.host.model.requests).toEqual([])
  })
})

test('an agent search keeps to its limit and tools, answers on the page, and is continued', async () => {
  await ui.open('Agent search')
  await ui.field('Searches and fetches for a question').fill('2')
  await ui.field('Searches and fetches for a question').press('Enter')
  await ui.button('Reset: Searches and fetches for a question').waitFor()
  await ui.field('Question').fill('How long is a tide?')
  await ui.field('Question').press('Enter')
  await ui.body.getByText('A page has a figure on it.').first().waitFor()
  expect(rig.host.web.fetched).toHaveLength(1)
  const [first] = rig.script.of('answer')
  expect(first?.tools.toSorted()).toEqual(WEB_TOOLS)

  await ui.button('Continue in chat').click()
  const { runs } = await ask(rig.host, 'history', {})
  const lead = runs.find(({ kind }) => kind === 'agent_search')?.lead
  await tab.page.locator(`[data-row-key="session:${lead}"]`).waitFor()
  rig.script.chat = () => 'About twelve hours.'
  const composer = tab.page.locator('[data-composer-input][contenteditable=true]')
  await composer.fill('And in hours?')
  await composer.press('Enter')
  await tab.page.getByText('About twelve hours.').waitFor()
  expect(rig.host.model.requests.at(-1)).toMatchObject({
    sessionId: lead,
    raw: expect.stringContaining('A page has a figure'),
  })
})

describe('from a claim', () => {
  const composer = (): Locator => tab.page.locator('[data-composer-input][contenteditable=true]')
  const steps = (): Locator => tab.page.getByRole('dialog', { name: 'Claim' })

  /** Opens a run's report, and returns its last claim with that claim's words. */
  async function lastClaim(title: string): Promise<[Locator, string]> {
    await ui.open('History')
    await ui.button(title).click()
    const claim = ui.body.locator('[data-claim]').last()
    return [claim, /^[^.]+/.exec((await claim.textContent()) ?? '')?.[0] ?? 'No claim']
  }

  test('a follow-up goes to the run’s conversation, with the claim and its verdict, under the report', async () => {
    const { lead } = await finishedRun(rig.host, { topic: 'Oyster beds' })
    const [claim, words] = await lastClaim('Oyster beds')
    await claim.click({ position: { x: 5, y: 5 } })
    await ui.button('Ask a follow-up', steps()).click()
    await composer().getByText(words).waitFor()
    await tab.page.keyboard.type('Who counted?')
    await tab.page.keyboard.press('Enter')
    await tab.page.getByText('Noted.').waitFor()
    const { sessionId, prompt } = rig.host.model.requests.at(-1) ?? {}
    expect(sessionId).toBe(lead)
    expect(prompt).toMatch(
      new RegExp(`01-oyster-beds.md:\n“${words}.”\nVerdict: Supported. .+\n+Who counted\\?`),
    )

    await tab.page.getByText('Checked 2 of 2 cited claims').waitFor()
  })

  test('one more round digs into it by the keyboard, and meanwhile a follow-up steers nothing', async () => {
    await rig.host.configure({ deepsearchVerify: false })
    const { dir } = await finishedRun(rig.host, { topic: 'Salt pans' })
    const [claim, words] = await lastClaim('Salt pans')
    const { keyboard } = tab.page
    await ui.button('Not checked', claim).press('Enter')
    await steps().waitFor()
    await keyboard.press('Escape')
    await steps().waitFor({ state: 'detached' })
    for (const key of ['Enter', 'Tab', 'Tab', 'Enter']) await keyboard.press(key)
    await tab.page.getByRole('dialog', { name: 'Dig further' }).getByText(words).waitFor()
    const release = holdReaders()
    await ui.confirm('Start')
    await ui.root.getByText(/^Reading \w.*example/).waitFor()
    expect(rig.script.of('split')[0]?.block('claim')[0]).toContain(words)

    await ui.button('Report').click()
    await claim.click({ position: { x: 5, y: 5 } })
    expect(await steps().getByRole('button').allTextContents()).toEqual(['Ask a follow-up'])
    await ui.button('Ask a follow-up', steps()).click()
    await composer().getByText(words).waitFor()
    await composer().press('Enter')
    await tab.page.getByText('Noted.').waitFor()
    release()
    const state = async () => (await ask(rig.host, 'state', { dir })).state
    await expect.poll(state).toMatchObject({ status: 'finished', notes: [] })
  })
})

describe('the history', () => {
  test('filters by kind, expands, adds a round, opens the lead, and deletes', async () => {
    const { dir, lead } = await finishedRun(rig.host, { topic: 'Kelp farms' })
    await finishedRun(rig.host, { topic: 'A quick one', kind: 'agent_search' })
    const kelp = ui.card('Kelp farms')
    await ui.open('History')
    await ui.button('Agent search').click()
    await ui.card('A quick one').waitFor()
    expect(await kelp.count()).toBe(0)
    await ui.button('Deep search').click()
    await ui.button('Show the report here', kelp).click()
    await kelp.getByText('of them reported a gain').waitFor()
    expect(await ui.card('A quick one').count()).toBe(0)

    await ui.button('One more round', kelp).click()
    await tab.page.getByRole('dialog').getByRole('textbox').fill('Look at storms')
    await ui.confirm('Start')
    await kelp.getByText('2 rounds').waitFor()

    expect(rig.script.of('split').at(-1)?.block('notes')).toEqual(['Look at storms'])

    await ui.button('Open the conversation', kelp).click()
    await tab.page.locator(`[data-conversation-session="${lead}"]`).first().waitFor()

    await ui.open('History')
    await ui.pick('More actions', 'Delete', kelp)
    await ui.confirm('Cancel')
    expect(existsSync(dir)).toBe(true)
    await ui.pick('More actions', 'Delete', kelp)
    await ui.confirm('Delete')
    await kelp.waitFor({ state: 'detached' })
    expect(existsSync(dir)).toBe(false)
  })

  test('is trimmed by its limit, which deletes nothing', async () => {
    await finishedRun(rig.host, { topic: 'Older', kind: 'agent_search' })
    await finishedRun(rig.host, { topic: 'Newer', kind: 'agent_search' })
    await ui.open('History')
    await ui.button('All').click()
    await ui.card('Older').waitFor()
    await rig.host.configure({ historyLimit: 1 })
    await expect.poll(() => ui.root.getByRole('article').count()).toBe(1)
    await ui.button('Show more').click()
    await ui.button('Older').click()
    await ui.body.waitFor()
  })

  test('has a card from the moment the terminal starts a run, and can abort it', async () => {
    rig.script.steps.plan = hang
    await ui.open('History')
    const args = ['research', 'From a shell', '--rounds', '1', '--profile', 'headless']
    const terminal = rig.host.sandbox.fathom(...args)
    const card = ui.card('From a shell')
    await card.getByText('from the terminal').waitFor()
    await card.getByText('Making a plan').waitFor()
    await ui.button('Abort', card).click()
    await ui.confirm('Abort')
    await card.getByText('Aborted').waitFor()
    expect((await terminal).status).toBe(2)
  })
})

describe('in chat', () => {
  async function converse(prompt: string): Promise<void> {
    const session = await rig.host.newSession({ title: prompt })
    await rig.host.ask(session, 'Hello')
    await ui.openConversation(session)
    void rig.host.ask(session, prompt)
  }

  test('a tool call shows its progress, and leaves its report under the turn', async () => {
    const { page } = tab
    const writing = gate()
    rig.script.steps.write = () => writing.opened
    const release = holdReaders()
    await converse(order('deepsearch', { topic: 'Solar roofs' }))
    const live = page.getByRole('region', { name: 'Progress' })
    await live.getByText(/^Reading [\w-]+\.example/).waitFor()
    release()
    await live.getByText('Writing the report').waitFor()
    await ui.button('View progress', live).click()
    await ui.status('Running')
    expect(await ui.root.getAttribute('data-full')).toBe('false')
    await ui.button('Back').click()
    await ui.card('Solar roofs').getByText('from a conversation').waitFor()

    writing.open()
    const card = page.locator('[data-turn-tail="2"]').getByRole('article', { name: 'Solar roofs' })
    await ui.button('Citation 1', card).click()
    expect(await ui.storedPage.locator('mark').textContent()).toMatch(/^(Survey|Field trial) \d+/)
    await page.reload()
    await card.getByText('of them reported a gain').waitFor()
    expect(await page.locator('[data-turn-tail="1"]').getByRole('article').count()).toBe(0)
  })

  test('a call that starts no run shows why', async () => {
    await converse(order('deepsearch', { topic: ' ' }))
    await tab.page.locator('[data-turn-tail="2"]').waitFor()
    expect(await tab.page.locator('.fathom-r-tool').textContent()).toContain('the topic is empty')
  })
})
