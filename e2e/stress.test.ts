/** The short form of `cargo xtask stress`, and proof that its checks notice a loss. */

import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { Trees } from './rig/tree.ts'
import { Campaign } from './stress/campaign.ts'

const KILLS = 9

let campaign: Campaign
beforeAll(async () => {
  campaign = await Campaign.start()
})
afterAll(() => campaign?.halt().finally(() => campaign.stage.sandbox.remove()))

test('engines, hosts and commands are killed in each kind of work, and nothing is lost', async () => {
  await campaign.run(KILLS, 1)
  expect(campaign.tally.kills).toHaveLength(KILLS)
  expect(campaign.tally.gaps).toEqual([])
}, 900_000)

describe('the checks notice', () => {
  /** What they say while a file is changed. */
  async function problemsWith(path: string, change: (bytes: Buffer) => Buffer | string) {
    const original = readFileSync(path)
    writeFileSync(path, change(original))
    const problems = await campaign.check(true).finally(() => writeFileSync(path, original))
    return problems.join('\n')
  }
  const inRun = (name: string) => join([...campaign.stage.ledger.runs.keys()][0] ?? '', name)

  test('lost turns', async () => {
    const { hosts, ledger } = campaign.stage
    const log = new Trees(hosts[0]).log([...ledger.messages.values()].at(-1) ?? '')
    const problems = await problemsWith(log, () => '')
    expect(problems).toMatch(/the command line finds zq\w+ in \[\]/)
  })

  test('lost branches', async () => {
    const journal = join(campaign.stage.sandbox.home, 'fathom/branches/journal.jsonl')
    const deleted = (bytes: Buffer) =>
      `${bytes}${`${bytes}`.replaceAll('"created"', '"deleted"').replace(/,"sum":"\w+"/g, '')}`
    expect(await problemsWith(journal, deleted)).toMatch(/for host 2, branch \S+ is lost/)
  })

  test('lost names', async () => {
    const journal = join(campaign.stage.sandbox.home, 'fathom/branches/journal.jsonl')
    const unnamed = (bytes: Buffer) => `${bytes}`.replace(/.*"named".*\n/g, '')
    expect(await problemsWith(journal, unnamed)).toContain('is named null')
  })

  test('a changed source', async () => {
    const source = join(inRun('sources'), readdirSync(inRun('sources'))[0] ?? '')
    expect(await problemsWith(source, () => 'Something else.')).toContain('fails its audit')
  })

  test('a finished step that begins again', async () => {
    const again = (bytes: Buffer): string => {
      const entries = `${bytes}`
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
      const start = entries.find(({ type }) => type === 'started')
      return [...entries.slice(0, -1), start, entries.at(-1)]
        .map((entry, index) => `${JSON.stringify({ ...entry, index })}\n`)
        .join('')
    }
    const problems = await problemsWith(inRun('journal.jsonl'), again)
    expect(problems).toContain('repeated the finished step')
    expect(problems).toContain('has lost a part of its journal')
  })

  test('a host that has gone', async () => {
    await campaign.stage.hosts[1].halt('SIGKILL')
    expect((await campaign.check()).join()).toContain('host 2 has gone down')
  })
})
