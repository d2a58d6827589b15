/** Answering, stopping, killing and resuming runs, from the host and from a terminal. */

import { once } from 'node:events'
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest'
import { launchBrowser, openTab } from './rig/browser.ts'
import type { WebHost } from './rig/host.ts'
import { provided } from './rig/paths.ts'
import { type Behaviour, hang, type Turn, WEB_TOOLS } from './rig/research.ts'
import { order, ResearchHost, RunFolder } from './rig/research-host.ts'

let rig: ResearchHost
let host: WebHost
beforeAll(async () => {
  rig = await ResearchHost.start()
  host = rig.host
  await host.sandbox.install('headless')
})
beforeEach(() => rig.reset())
afterAll(() => host?.stop())

const research = (...args: string[]) => host.sandbox.fathom('research', ...args)
const audit = async ({ dir }: RunFolder) => (await host.sandbox.fathom('audit', dir)).stdout
const count = (step: string) => rig.script.started(step).length
const isRound = (round: number) => () => rig.script.of('split').length === round - 1

/** Has the model hang in `step` whenever `when` holds. Resolves once `expected` requests hang. */
function hangIn(step: string, when: (turn: Turn) => boolean, expected = 1): Promise<Turn[]> {
  const hanging: Turn[] = []
  return new Promise((resolve) => {
    const behaviour: Behaviour = (turn) => {
      if (!when(turn)) return
      if (hanging.push(turn) === expected) {
        delete rig.script.steps[step]
        resolve(hanging)
      }
      return hang(turn)
    }
    rig.script.steps[step] = behaviour
  })
}

/** Waits until the host has hung up on the model for each of `turns`. */
async function expectStopped(turns: Turn[]): Promise<void> {
  await expect.poll(() => turns.filter(({ signal }) => !signal.aborted)).toHaveLength(0)
}

test("the user answers, changes, approves and declines in the host's own cards", async () => {
  const questions = [{ question: 'Which coast?', options: ['East', 'West'], assumption: 'Any.' }]
  rig.script.steps.clarify = () => JSON.stringify({ questions })
  rig.script.steps.gaps = () => '{"gaps": [], "conflicts": []}'
  const input = { topic: 'Harbour walls', depth: 1, planReview: true }
  const caller = await host.newSession({ title: 'Harbour master' })
  await host.ask(caller, 'Hello.')
  const browser = await launchBrowser()
  onTestFinished(() => browser.close())
  const { page } = await openTab(browser, host)
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click()

  await page.getByRole('treeitem', { name: 'Harbour master' }).click()
  const ended = host.ask(caller, order('deep_research', input))
  await page.getByRole('radio', { name: 'West' }).click()
  await press('Submit')
  await press('Request changes')
  await page.getByRole('textbox', { name: 'Type your answer' }).fill('Add dredging')
  expect(count('investigate')).toBe(0)
  await press('Submit')
  await press('Approve')
  await ended
  const plan = rig.script.of('plan')[1]
  expect(plan?.block('clarified')).toEqual([{ question: 'Which coast?', answer: 'West' }])
  expect(plan?.block('feedback')).toEqual(['Add dredging'])
  expect(rig.runOf(caller).report).toContain('6 entailed')

  const declined = host.ask(caller, order('deep_research', { ...input, clarify: false }))
  await press('Request changes')
  await press('Dismiss all questions')
  await declined
  expect(rig.resultOf(caller)).toContain('did not finish')
  expect(count('investigate')).toBe(3)
})

describe('abort', () => {
  test('Stop ends every researcher, archives its conversation and keeps finished rounds', async () => {
    const hanging = hangIn('investigate', isRound(2), 3)
    const { caller, ended } = await rig.begin('deepsearch', { topic: 'Stop', rounds: 2 })
    const researchers = await hanging
    await host.cancel(caller)

    expect(await ended).toBe('aborted')
    await expectStopped(researchers)
    const run = rig.runOf(caller)
    await expect.poll(() => run.state.status).toBe('aborted')
    expect(run.reports).toEqual(['01-stop.md'])
    expect(await audit(run)).toContain('Passed')
    const archived = () =>
      host.evaluate((ctx) => [...ctx.get('workspaceRegistry').archivedSessionIds])
    await expect.poll(archived).toContain(run.state.lead)
    expect(count('write')).toBe(1)
  })

  test('another process can abort a run as the lead writes, and no half report is left', async () => {
    const hanging = hangIn('write', () => true)
    const { caller, ended } = await rig.begin('deepsearch', { topic: 'Abort' })
    const lead = await hanging
    const run = rig.runOf(caller)
    expect((await research('--resume', run.dir)).stderr).toContain('still running')
    expect((await research('--abort', run.dir)).status).toBe(0)

    await expectStopped(lead)
    expect(await ended).toBe('completed')
    expect(rig.resultOf(caller)).toContain('did not finish')
    expect(run.reports).toEqual([])
  })
})

describe('resume', () => {
  test.each(['investigate', 'write'])('a run outlives its engine, killed in %s', async (step) => {
    const hanging = hangIn(step, isRound(2), step === 'write' ? 1 : 3)
    const { caller, ended } = await rig.begin('deepsearch', { topic: 'Engine', rounds: 2 })
    const orphans = await hanging
    for (const pid of await host.enginePids()) process.kill(pid, 'SIGKILL')

    await expectStopped(orphans)
    expect(await ended).toBe('completed')
    const run = rig.runOf(caller)
    expect(rig.resultOf(caller)).toContain(`Report: ${run.dir}`)
    expect(await audit(run)).toContain('Passed: checked 12 citations in 2 reports')
    expect([count('plan'), count('split'), host.web.searched.length]).toEqual([1, 1, 6])
    expect(await rig.toolsOf(run.state.lead)).toContain('read')
  })

  test('a run outlives its host, and its conversation gets the report', async () => {
    const hanging = hangIn('write', isRound(2))
    const { caller, ended } = await rig.begin('deepsearch', { topic: 'Host', rounds: 2 })
    const lost = ended.catch(() => 'lost')
    await hanging
    await host.halt('SIGKILL')
    expect(await lost).toBe('lost')
    const run = rig.runOf(caller)
    const { lead } = run.state
    await expect.poll(async () => (await research('--list')).stdout).toContain('interrupted')

    const resumed = await research('--resume', run.dir).finally(() => host.boot())
    expect(resumed).toMatchObject({ status: 0, stdout: expect.stringContaining('02-host.md') })
    expect([count('plan'), count('split'), count('investigate')]).toEqual([1, 1, 6])
    expect(await audit(run)).toContain('Passed: checked 12 citations in 2 reports')
    expect(await rig.toolsOf(lead)).toContain('read')
    expect(host.model.requests.at(-1)?.raw).toContain('02-host.md')
  })

  test('an opening that the death of its host cut off is not taken for a note', async () => {
    await host.evaluate((ctx) => {
      const hold = (request: any, next: any) => {
        if (!request.messages.some(({ content }: any) => content[0]?.text === 'Opening'))
          return next()
        const agent = ctx.get('agents').get(request.sessionId)
        if (!agent) return next()
        return (async function* () {
          await ctx.get('sessions').flush(agent.session)
          ;(globalThis as any).isHeld = true
          yield await new Promise(() => {})
        })()
      }
      ctx.on('llm/stream', hold, { prepend: true })
    })
    const hanging = hangIn('write', () => true)
    const request = { kind: 'deepsearch', topic: 'Opening', rounds: 1 }
    const { dir } = (await host.json('/api/fathom/research/start', request)).card
    await hanging
    await expect.poll(() => host.evaluate(() => (globalThis as any).isHeld)).toBe(true)
    await host.halt('SIGKILL')
    await expect.poll(async () => (await research('--list')).stdout).toContain('interrupted')

    const run = new RunFolder(dir)
    const { lead } = run.state
    expect((await research('--resume', dir).finally(() => host.boot())).status).toBe(0)
    expect(run.state.lead).toBe(lead)
    expect(run.read('journal.jsonl')).not.toContain('"type":"note"')
  })

  test('429 in round 3 leaves two reports and a draft, and the run goes on later', async () => {
    rig.script.steps.write = () => (isRound(3)() ? { status: 429 } : undefined)
    const { run, text } = await rig.call('deepsearch', { topic: 'Limits', rounds: 3 })
    expect(text).toContain('did not finish')
    expect(run.reports).toHaveLength(2)
    expect(run.has('drafts')).toBe(true)

    delete rig.script.steps.write
    expect((await research('--resume', run.dir, '--profile', 'headless')).status).toBe(0)
    expect(count('investigate')).toBe(9)
    expect(await audit(run)).toContain('Passed: checked 18 citations in 3 reports')
  })
})

test("a note steers the next step, from a terminal or from the run's conversation", async () => {
  await host.configure({ deepsearchSubagents: 1 })
  const caller = await host.newSession({ title: 'Caller' })
  rig.script.steps.investigate = async ({ seen }) => {
    if (seen.length > 0) return
    const { dir, state } = rig.runOf(caller)
    await research('--steer', dir, '--note', 'Only the north.')
    await host.ask(state.lead, 'And only since 2020.')
    return undefined
  }
  await host.ask(caller, order('deepsearch', { topic: 'Notes' }))
  expect(rig.script.of('write')[0]?.block('notes')).toEqual([
    'Only the north.',
    'And only since 2020.',
  ])
})

describe('outside the web profile', () => {
  test('fathom research shows its progress, confines its agents, and takes one more round', async () => {
    const first = await research('Wave', 'power', '--depth', '1', '--profile', 'headless', '--json')
    expect(first.stderr).toMatch(/Planning.*Round 2.*Verifying claims.*audit proved/s)
    const value = JSON.parse(first.stdout)
    expect(value).toMatchObject({ ok: true, title: 'Wave power', rounds: 2 })
    expect(new Set(rig.script.turns.flatMap(({ tools }) => tools))).toEqual(new Set(WEB_TOOLS))

    const run = new RunFolder(value.runDir)
    const { lead } = run.state
    await research('--extend', run.dir, '--note', 'Look at storms.', '--profile', 'headless')
    expect(run.state.lead).toBe(lead)
    expect(rig.script.of('split').at(-1)?.block('notes')).toEqual(['Look at storms.'])
    expect(run.report).toContain('18 entailed')
    expect(await audit(run)).toContain('Passed')
  })

  test('the run stops, and its host with it, when the terminal is killed', async () => {
    const hanging = hangIn('investigate', () => true, 3)
    const args = ['research', 'Terminal', '--rounds', '1', '--profile', 'headless']
    const terminal = host.sandbox.spawn(args, provided('ENGINE'))
    const researchers = await hanging
    terminal.kill('SIGKILL')
    await once(terminal, 'exit')
    await expectStopped(researchers)
    const run = RunFolder.all(host.sandbox).find(({ state }) => state.title === 'Terminal')
    await expect.poll(() => run?.state.status).toBe('interrupted')
  })

  test('a headless conversation can call the tool, and nobody is asked', async () => {
    const questions = [{ question: 'Where?', options: ['Here'], assumption: 'Anywhere will do.' }]
    rig.script.steps.clarify = () => JSON.stringify({ questions })
    const { stdout } = await host.sandbox.headless(
      order('deep_research', { topic: 'Headless', depth: 1 }),
    )
    expect(stdout).toContain('Assumed: Anywhere will do.')
    expect(stdout).toContain('12 entailed')
  })
})
