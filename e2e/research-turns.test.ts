/** A run's turns under the host's own rules for queues, subagents and failed requests. */

import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest'
import type { WebHost } from './rig/host.ts'
import { hang } from './rig/research.ts'
import { ResearchHost } from './rig/research-host.ts'

let rig: ResearchHost
let host: WebHost
beforeAll(async () => {
  rig = await ResearchHost.start()
  host = rig.host
})
beforeEach(async () => {
  await rig.reset()
  await host.configure({ deepsearchSubagents: 1, deepsearchVerify: false })
})
afterAll(() => host?.stop())

const wasAsked = (text: string) => host.model.requests.some(({ prompt }) => prompt.includes(text))
const queued = (session: string): Promise<number> =>
  host.evaluate((ctx, id) => ctx.get('agents').get(id).inbox.nextTurn.length, session)

test.each(['stopped', 'failed'])(
  "a step that waits behind the user's turn still runs when that turn has %s",
  async (how) => {
    const { caller, ended } = await rig.begin('deepsearch', { topic: `Behind a ${how} turn` })
    const { chat } = rig.script
    rig.script.chat = async (request) => {
      if (request.sessionId === caller) return chat(request)
      const { lead } = rig.runOf(caller).state
      await expect.poll(() => queued(lead)).toBe(1)
      if (how === 'failed') return { status: 401 }
      void host.cancel(lead)
      return hang(request)
    }
    let usersTurn: Promise<string> | undefined
    rig.script.steps.investigate = async () => {
      usersTurn ??= host.ask(rig.runOf(caller).state.lead, `Is it ${how}?`)
      await expect.poll(() => wasAsked(`Is it ${how}?`)).toBe(true)
      return undefined
    }
    await expect.poll(() => rig.script.started('write')).toHaveLength(1)
    await ended
    expect(await usersTurn).toBe(how === 'failed' ? 'error' : 'aborted')
    expect(rig.runOf(caller).reports).toHaveLength(1)
  },
)

test("what the user has queued in the lead's conversation outlasts a withdrawn step", async () => {
  rig.script.steps.write = (turn) => (rig.script.of('write').length === 1 ? hang(turn) : undefined)
  const { caller, ended } = await rig.begin('deepsearch', { topic: 'Withdrawn' })
  await expect.poll(() => rig.script.of('write')).toHaveLength(1)
  const { lead } = rig.runOf(caller).state
  void host.ask(lead, 'Only the north.')
  await expect.poll(() => queued(lead)).toBe(1)
  for (const pid of await host.enginePids()) process.kill(pid, 'SIGKILL')
  await ended
  expect(rig.runOf(caller).reports).toHaveLength(1)
  expect(wasAsked('Only the north.')).toBe(true)
})

test("a researcher whose effort the model lacks gets the model's default, not the lead's", async () => {
  await host.configure({
    strongModel: 'deepseek-flash',
    fastModel: 'deepseek-flash',
    deepsearchReasoningEffort: 'max',
    researcherReasoningEffort: 'medium',
  })
  await rig.call('deepsearch', { topic: 'Effort' })
  const effort = (step: string) => rig.script.of(step)[0]?.body.output_config.effort
  expect([effort('plan'), effort('investigate')]).toEqual(['max', 'high'])
})

test('the tokens of a request that failed and was retried are counted', async () => {
  // The scripted provider reports no tokens for a failure, as others do.
  await host.evaluate((ctx) => {
    const stop = ctx.on('llm/stream', (request: any, next: any) => {
      if (!JSON.stringify(request.messages).includes('Fathom step: write')) return next()
      stop()
      const failure = { code: 'SERVER', message: 'Cut off.', status: 500 }
      return (async function* () {
        yield { type: 'usage', usage: { inputTokens: 7, outputTokens: 0 } }
        yield { type: 'finish', reason: { kind: 'error', failure } }
      })()
    })
  })
  const { run } = await rig.call('deepsearch', { topic: 'Retried' })
  expect(run.state.usage.input).toBe(20 * rig.script.turns.length + 7)
})
