/**
 * `cargo xtask bench dialog`: the time from a keystroke to its results on the screen.
 *
 * The clock starts at the key event's own time stamp, and stops when Chromium presents the frame
 * that holds the results (Element Timing). Typing does not wait for results, and a keystroke whose
 * results are overtaken counts until later ones show. The peer is the typed character itself,
 * timed in the same way: no search could be painted sooner.
 */

import { cpus } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { launchBrowser, openTab } from '../rig/browser.ts'
import { SearchDialog } from '../rig/dialog.ts'
import { WebHost } from '../rig/host.ts'

const TARGET_MS = 50
const QUERIES = [
  'how to fix the error',
  'zyzzogeton',
  'quokka_retry_budget',
  'database connection timeout',
  'what did we decide about the deadline',
  'a test',
  '的方法',
  '翡翠鹦鹉螺',
  '怎么设置手机密码',
  'python 安装 失败',
]
const ROUNDS = 2

interface Keystroke {
  at: number
  /** What the field held after it. */
  query?: string
  /** When the character, and when its results, were presented. */
  echo?: number
  results?: number
}

/**
 * The pause after the `n`th key: log-logistic with a median of 140 ms, which is about 75 words a
 * minute. Bursts and hesitations of every length occur, so no delay in the dialog can suit them.
 */
function pauseMs(n: number): number {
  const quantile = (n * 0.618_034) % 1
  return 140 * (quantile / (1 - quantile)) ** 0.3
}

/** Runs in the page. It adds a dot to each frame of interest, and asks when that was presented. */
function observe(): void {
  const keystrokes: Keystroke[] = []
  Object.assign(window, { keystrokes })
  // In a box of their own beside the query, so that they restyle and repaint nothing else.
  const dots = document.createElement('div')
  dots.id = 'dots'
  dots.style.cssText = 'contain:strict;width:9px;height:24px'
  document.querySelector('.fathom-query-row')?.prepend(dots)
  const onPresented: ((time: number) => void)[] = []
  const whenPresented = (keys: Keystroke[], field: 'echo' | 'results'): void => {
    const id = onPresented.push((time) => {
      for (const key of keys) key[field] ??= time
    })
    const dot = Object.assign(document.createElement('div'), { textContent: '.' })
    dot.style.position = 'absolute'
    dot.setAttribute('elementtiming', `${id - 1}`)
    dots.append(dot)
  }
  new PerformanceObserver((list) => {
    for (const { identifier, renderTime } of list.getEntries() as any[]) {
      onPresented[identifier]?.(renderTime)
    }
  }).observe({ type: 'element' })

  addEventListener('keydown', ({ timeStamp }) => keystrokes.push({ at: timeStamp }), true)
  addEventListener(
    'input',
    ({ target }) => {
      const key = keystrokes.at(-1) as Keystroke
      key.query = (target as HTMLInputElement).value
      whenPresented([key], 'echo')
    },
    true,
  )
  const body = document.querySelector('.fathom-body') as HTMLElement
  new MutationObserver(() => {
    const answered = keystrokes.findLastIndex(({ query }) => query === body.dataset.query)
    whenPresented(keystrokes.slice(0, answered + 1), 'results')
  }).observe(body, { attributeFilter: ['data-query'] })
}

async function typeQueries(dialog: SearchDialog): Promise<Keystroke[]> {
  const { page } = dialog
  const input = await page.context().newCDPSession(page)
  await page.evaluate(observe)
  let pressed = 0
  for (const query of Array(ROUNDS).fill(QUERIES).flat()) {
    for (const text of query) {
      // Not awaited: a slow page must not slow the typist.
      void input.send('Input.dispatchKeyEvent', { type: 'keyDown', key: text, text })
      void input.send('Input.dispatchKeyEvent', { type: 'keyUp', key: text })
      await sleep(pauseMs(++pressed))
    }
    await page.waitForFunction('keystrokes.at(-1).results', null, { polling: 200 })
    await page.evaluate('dots.replaceChildren()')
    await sleep(500)
    await dialog.query.selectText()
  }
  return page.evaluate<Keystroke[]>('keystrokes')
}

function summary(keystrokes: Keystroke[], field: 'echo' | 'results'): [number, number, number] {
  const times = keystrokes.map((key) => (key[field] ?? Infinity) - key.at).sort((a, b) => a - b)
  const at = (share: number): number => times[Math.ceil(times.length * share) - 1] ?? Number.NaN
  return [at(0.5), at(0.95), at(1)]
}

const [history] = process.argv.slice(2)
if (!history) throw new Error('usage: dialog.ts HOME')
const host = await WebHost.start({ history })
const browser = await launchBrowser()
try {
  const { searchedSessions } = await host.json('/api/fathom/search', { query: 'a' })
  const dialog = new SearchDialog((await openTab(browser, host)).page)
  // The host goes on listing sessions for a while after its page has started.
  await sleep(10_000)
  await dialog.open()
  await dialog.preview.getByRole('article').first().waitFor()
  const keystrokes = await typeQueries(dialog)

  const [echo, results] = [summary(keystrokes, 'echo'), summary(keystrokes, 'results')]
  const row = (name: string, cells: (number | string)[]): string =>
    name.padEnd(34) +
    cells.map((cell) => (typeof cell === 'number' ? cell.toFixed(0) : cell).padStart(8)).join('')
  console.log(`
${searchedSessions} sessions, ${keystrokes.length} keystrokes, Chromium ${browser.version()} without a GPU, ${cpus().length} cores
${row('ms from keystroke to', ['median', 'p95', 'worst'])}
${row('the character on screen (peer)', echo)}
${row('its results on screen', results)}
p95 is ${(results[1] / echo[1]).toFixed(1)} × the peer's. Target: ${TARGET_MS} ms, ${results[1] <= TARGET_MS ? 'met' : 'MISSED'}.`)
} finally {
  await browser.close()
  await host.stop()
}
