/**
 * `cargo xtask bench tree`: Tree View on 1,000 cards, and branching from 200 turns.
 *
 * The tree is grown once through the real host, and kept. Each figure has the host's own Chat as
 * its peer: opening and scrolling the same conversation, and sending a message in it.
 */

import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { cpus } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Locator, Page } from 'playwright-core'
import type { View } from '../../plugin/src/wire/branches.ts'
import { SAMPLE_HISTORY } from '../demo/history.ts'
import { launchBrowser, openTab } from '../rig/browser.ts'
import { WebHost } from '../rig/host.ts'
import { ROOT } from '../rig/paths.ts'
import { Dictation, Trees } from '../rig/tree.ts'
import { TreeView } from '../rig/tree-view.ts'

const KEPT = join(ROOT, 'target/bench/tree')
const [MAIN_TURNS, BRANCHES, BRANCH_TURNS] = [200, 100, 3]
const ROUNDS = 5
/** A brisk scroll: two screens a second. */
const PAN_PX_PER_FRAME = 30
const PAN_FRAMES = 300

/** Prose, code and tables in two languages, about 700 characters to an answer. */
const SAMPLES = SAMPLE_HISTORY.flatMap(({ turns }) => turns)
const sample = (n: number) => SAMPLES[n % SAMPLES.length] ?? { ask: '', answer: '' }
const answer = (n: number): string => [n, n + 5, n + 11].map((at) => sample(at).answer).join('\n\n')

/** Branches in chains of four levels, on every eighth turn. */
async function grow(): Promise<void> {
  console.log('Growing the tree, once. This takes a few minutes.')
  rmSync(KEPT, { recursive: true, force: true })
  const cwd = join(KEPT, 'workspace')
  mkdirSync(cwd, { recursive: true })
  const host = await WebHost.start()
  try {
    const trees = new Trees(host)
    let n = 0
    host.model.script = () => {
      host.model.requests.length = 0
      return answer(n++)
    }
    const session = await host.newSession({ cwd, title: 'A thousand cards' })
    for (let turn = 0; turn < MAIN_TURNS; turn++) await host.ask(session, sample(n).ask)
    let fork = { session, turn: 0 }
    for (let branch = 0; branch < BRANCHES; branch++) {
      if (branch % 4 === 0) fork = { session, turn: branch * 2 + 8 }
      fork = await trees.ask(fork, sample(n).ask)
      for (let at = fork, turn = 1; turn < BRANCH_TURNS; turn++) {
        at = await trees.ask(at, sample(n).ask, 'continue')
      }
    }
    await host.halt()
    for (const part of ['sessions', 'storages', 'fathom/branches']) {
      cpSync(join(host.sandbox.home, part), join(KEPT, 'home', part), { recursive: true })
    }
    writeFileSync(join(KEPT, 'session'), session)
  } finally {
    await host.stop()
  }
}

/** From a click on `tab` to the frame after the one in which `drawn` first matches. */
async function timeOpening(tab: Locator, drawn: string): Promise<number> {
  return tab.evaluate(async (tab: HTMLElement, drawn) => {
    const start = performance.now()
    tab.click()
    do await new Promise(requestAnimationFrame)
    while (!document.querySelector(drawn))
    await new Promise(requestAnimationFrame)
    return performance.now() - start
  }, drawn)
}

/** The times between frames while wheel events scroll up, turning round after every `sweep`. */
async function timePanning(page: Page, sweep = Infinity): Promise<number[]> {
  const input = await page.context().newCDPSession(page)
  const frames = page.evaluate(async (count) => {
    const times: number[] = []
    while (times.length <= count) times.push(await new Promise(requestAnimationFrame))
    return times.slice(1).map((time, at) => time - (times[at] ?? 0))
  }, PAN_FRAMES)
  // On a clock of their own: a slow page must not slow the hand.
  let tick = 0
  const hand = setInterval(() => {
    const deltaY = Math.floor(tick++ / sweep) % 2 ? PAN_PX_PER_FRAME : -PAN_PX_PER_FRAME
    void input.send('Input.dispatchMouseEvent', {
      type: 'mouseWheel',
      x: 1000,
      y: 500,
      deltaX: 0,
      deltaY,
    })
  }, 1000 / 60)
  return frames.finally(() => clearInterval(hand))
}

/** From the end of a pan to the frame in which cards have replaced all stand-ins. */
function timeSettling(page: Page): Promise<number> {
  return page.evaluate(async () => {
    const start = performance.now()
    while (document.querySelector('[data-stands-for]')) await new Promise(requestAnimationFrame)
    await new Promise(requestAnimationFrame)
    return performance.now() - start
  })
}

/** From `send` to the arrival of the whole request at the model server. */
async function timeToModel(host: WebHost, send: () => Promise<unknown>): Promise<number> {
  let arrived = Number.NaN
  host.model.script = () => {
    arrived = performance.now()
    return 'Noted.'
  }
  const start = performance.now()
  await send()
  await sleep(300)
  return arrived - start
}

/** How far any other card moved, over all frames, while an answer was written. */
async function driftWhileStreaming(
  host: WebHost,
  view: TreeView,
): Promise<[px: number, cards: number]> {
  const dictation = new Dictation()
  host.model.script = () => dictation.reply
  await view.page.keyboard.press('a')
  await view.send('And why is that?')
  await view.selected.getByRole('button', { name: 'Stop' }).waitFor()
  await view.places()
  const drift = view.canvas.evaluate(async (canvas): Promise<[number, number]> => {
    const others = [...canvas.querySelectorAll('[role=treeitem][aria-selected=false]')]
    const start = others.map((card) => card.getBoundingClientRect())
    let most = 0
    for (let after = 30; after > 0; await new Promise(requestAnimationFrame)) {
      if (!canvas.querySelector('[data-status=running]')) after--
      for (const [at, card] of others.entries()) {
        const { x, y } = card.getBoundingClientRect()
        most = Math.max(most, Math.hypot(x - (start[at]?.x ?? 0), y - (start[at]?.y ?? 0)))
      }
    }
    return [most, others.length]
  })
  for (const piece of answer(0).match(/.{1,8}/gs) ?? []) {
    dictation.say(piece)
    await sleep(20)
  }
  dictation.end()
  return drift
}

function quantile(times: number[], share: number): number {
  return times.toSorted((a, b) => a - b)[Math.ceil(times.length * share) - 1] ?? Number.NaN
}

function report(what: string, ms: number, peer: number, target?: number): void {
  const verdict = target ? `under ${target}: ${ms < target ? 'met' : 'MISSED'}` : ''
  const cells = [ms.toFixed(1), peer.toFixed(1), `${(ms / peer).toFixed(2)} ×`]
  console.log(`${what.padEnd(48)}${cells.map((cell) => cell.padStart(9)).join('')}   ${verdict}`)
}

if (!existsSync(join(KEPT, 'session'))) await grow()
const session = readFileSync(join(KEPT, 'session'), 'utf8')
const host = await WebHost.start({ history: join(KEPT, 'home') })
const browser = await launchBrowser()
try {
  const trees = new Trees(host)
  cpSync(join(KEPT, 'home/fathom'), join(host.sandbox.home, 'fathom'), { recursive: true })
  const { lines } = JSON.parse((await host.sandbox.fathom('tree', '--json', session)).stdout)
  const open = lines.flatMap(({ session, from }: any) =>
    from ? [session, `${from.session}/${from.turn}/answer`] : [],
  )
  const anchor = `${session}/${MAIN_TURNS}/answer`
  const allOpen: View = { open, selected: anchor, anchor, x: 32, y: 120, zoom: 1 }
  await trees.post('saveView', { session, view: allOpen })
  await host.json('/api/fathom/search', { query: 'the index is built' })

  const { page } = await openTab(browser, host)
  const view = new TreeView(page)
  await view.openSession(session)
  await page.locator(`[data-turn-tail="${MAIN_TURNS}"]`).waitFor()
  await sleep(5000)
  const chat = page.getByRole('tab', { name: 'Chat' })
  const [openings, chatOpenings]: [number[], number[]] = [[], []]
  for (let round = 0; round < ROUNDS; round++) {
    openings.push(await timeOpening(view.tab, '[role=treeitem] .fathom-markdown'))
    await sleep(500)
    chatOpenings.push(await timeOpening(chat, `[data-turn-tail="${MAIN_TURNS}"]`))
    await sleep(500)
  }
  const chatFrames = await timePanning(page)
  await view.tab.click()
  await view.selected.waitFor()
  const pans: [zoom: string, frames: number[], settling: number][] = []
  for (const [zoom, keys] of [
    ['100%', '1'],
    ['51%', '---'],
    ['26%', '---'],
    ['all', '0'],
  ] as const) {
    await page.keyboard.press('Home')
    await page.keyboard.press('End')
    await sleep(500)
    await page.keyboard.type(keys)
    await sleep(1500)
    // The whole tree fits the screen, and would soon have left it.
    pans.push([
      zoom,
      await timePanning(page, zoom === 'all' ? 10 : Infinity),
      await timeSettling(page),
    ])
    if (zoom !== 'all' && (await view.item('Branch: Main conversation').count()) > 0) {
      throw new Error('The pan ran out of tree, so some of its frames stood still.')
    }
  }
  await view.root.getByRole('textbox', { name: 'Search this tree' }).fill(sample(7).ask)
  await view.root.getByRole('button', { name: 'Next match' }).waitFor()
  await page.keyboard.press('Escape')
  await page.keyboard.press('ArrowDown')
  const [drift, watched] = await driftWhileStreaming(host, view)

  await page.keyboard.press('Home')
  await page.keyboard.press('End')
  const [branchings, sendings]: [number[], number[]] = [[], []]
  for (let round = 0; round < ROUNDS; round++) {
    await page.keyboard.press('a')
    await view.question.fill('Why?')
    await view.places()
    branchings.push(
      await timeToModel(host, async () => {
        await page.keyboard.press('Enter')
        await view.selected.getByRole('button', { name: 'Continue this branch' }).waitFor()
      }),
    )
    await page.keyboard.press('Escape')
    await page.keyboard.press('Home')
    await page.keyboard.press('End')
  }
  await chat.click()
  for (let round = 1; round <= ROUNDS; round++) {
    await page.locator('[data-composer-input][contenteditable=true]').fill('Why?')
    await sleep(500)
    sendings.push(
      await timeToModel(host, async () => {
        await page.keyboard.press('Enter')
        await page.locator(`[data-turn-tail="${MAIN_TURNS + round}"]`).waitFor()
      }),
    )
  }

  console.log(`
${lines[0].size.messages} cards in ${lines.length} lines, all open. Chromium ${browser.version()} without a GPU, 1440 × 900, ${cpus().length} cores
${'ms'.padEnd(48)}${['Tree', 'Chat', 'ratio'].map((cell) => cell.padStart(9)).join('')}`)
  report('Opening, first time (no log read yet)', openings[0] ?? 0, chatOpenings[0] ?? 0, 1000)
  report(`Opening, median of ${ROUNDS}`, quantile(openings, 0.5), quantile(chatOpenings, 0.5), 1000)
  for (const [zoom, frames] of pans) {
    report(
      `Frame while panning at ${zoom}, p95`,
      quantile(frames, 0.95),
      quantile(chatFrames, 0.95),
      33,
    )
  }
  for (const [name, share] of [
    ['median', 0.5],
    ['worst', 1],
  ] as const) {
    const what = `Enter to the model, turn ${MAIN_TURNS}, ${name} of ${ROUNDS}`
    report(what, quantile(branchings, share), quantile(sendings, share), 1000)
  }
  const settlings = pans.map(([zoom, , ms]) => `${ms.toFixed(0)} at ${zoom}`).join(', ')
  console.log(`From the end of a pan until its stand-ins are cards, ms: ${settlings}.`)
  console.log(`While an answer streamed, ${watched} other cards moved by ${drift} px at most.`)
} finally {
  await browser.close()
  await host.stop()
}
