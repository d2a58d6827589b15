/**
 * `cargo xtask bench soak`: do memory and open files stay flat while one searches and writes?
 *
 * The first third of the run is warm-up. A measure is flat if its median over the last third is no
 * more above its median over the middle third than its allowance. Medians, because a sample may
 * fall into a search or a merge of segments.
 */

import { readdirSync, statSync } from 'node:fs'
import { cpus } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { ReadReply, SearchReply, SearchRequest } from '../../plugin/src/wire/search.ts'
import { WebHost } from '../rig/host.ts'
import { enginesOn, type Usage, usageOf } from '../rig/processes.ts'

const TURN_MS = 1000
const SEARCH_MS = 400
const SAMPLES = 900
const ROWS = 10
const OPEN_SESSIONS = 3
const TURNS_PER_SESSION = 20

interface Sample {
  engine: Usage
  host: Usage
  indexMegabytes: number
}

interface Measure {
  name: string
  of(sample: Sample): number
  /** How far it may rise from `before`. Without one, it is only shown. */
  allowance?(before: number): number
}

const MEASURES: Measure[] = [
  ...(['engine', 'host'] as const).flatMap((who): Measure[] => [
    { name: `${who} MB`, of: (sample) => sample[who].megabytes, allowance: (mb) => mb * 0.1 },
    { name: `${who} files`, of: (sample) => sample[who].files, allowance: () => 4 },
    { name: `${who} threads`, of: (sample) => sample[who].threads, allowance: () => 2 },
  ]),
  { name: 'index MB', of: (sample) => sample.indexMegabytes },
]

const [history, minutes] = [process.argv[2], Number(process.argv[3])]
if (!history || !(minutes > 0)) throw new Error('usage: soak.ts HOME MINUTES')
const host = await WebHost.start({ history })
const { home } = host.sandbox
const search = (request: SearchRequest) => host.json<SearchReply>('/api/fathom/search', request)

/** The history's own words, which the new turns and the queries are drawn from. */
let words: string[] = []
let drawn = 0
const some = (count: number): string =>
  Array.from({ length: count }, () => words[(++drawn * 7919) % words.length]).join(' ')

/** Starts a conversation in `slot`, and closes the one before it, which DSH would keep for ever. */
function reopen(slot: number): Promise<string> {
  return host.evaluate(
    async (ctx, { slot, cwd }) => {
      const key = Symbol.for(`soak ${slot}`)
      await Reflect.get(globalThis, key)?.()
      const { agent, dispose } = await ctx.get('agents').create({
        sessionId: `session-${crypto.randomUUID()}`,
        meta: { cwd, agentPreset: 'standard' },
        agentOptions: { provider: 'deepseek-official', model: 'deepseek-flash' },
        setup: async (inner: unknown) => {
          await ctx.get('agentPresets').mount(inner, 'standard')
        },
      })
      Reflect.set(globalThis, key, dispose)
      return agent.id
    },
    { slot, cwd: host.sandbox.workspace },
  )
}

const sessions: string[] = []
async function writeTurn(n: number): Promise<void> {
  const slot = n % OPEN_SESSIONS
  if (Math.floor(n / OPEN_SESSIONS) % TURNS_PER_SESSION === 0) sessions[slot] = await reopen(slot)
  const mark = `soak${n}mark`
  const ended = await host.ask(sessions[slot] ?? '', `${mark} ${some(20)}`)
  if (ended !== 'completed') throw new Error(`Turn ${n} ended as ${ended}.`)
  host.model.requests.length = 0
  const { total } = await search({ query: mark, exact: true, roles: ['user'] })
  if (total !== 1) throw new Error(`Turn ${n} was found ${total} times.`)
}

const REQUESTS: (() => SearchRequest)[] = [
  () => ({ query: some(1) }),
  () => ({ query: some(3), acceptIncomplete: true }),
  () => ({ query: some(1).slice(0, 2), exact: true }),
  () => ({ query: `"${some(2)}"` }),
  () => ({ query: `${some(1)}x -${some(1)}`, since: '7d' }),
  () => ({ query: some(2), exact: true, subagents: true }),
  () => ({ query: '' }),
]

let reads = 0
async function searchAndRead(n: number): Promise<void> {
  const { results } = await search(REQUESTS[n % REQUESTS.length]?.() ?? { query: '' })
  const result = results[n % results.length]
  if (!result || n % 3 !== 0) return
  const request = { session: result.sessionId, around: result.hits[0]?.seq }
  await host.json<ReadReply>('/api/fathom/read', request)
  reads++
}

function sample(engine: number): Sample {
  const index = join(home, 'fathom/index')
  const bytes = readdirSync(index)
    .map((name) => statSync(join(index, name), { throwIfNoEntry: false })?.size ?? 0)
    .reduce((sum, size) => sum + size, 0)
  if (!host.pid) throw new Error(`The host exited:\n${host.output}`)
  return { engine: usageOf(engine), host: usageOf(host.pid), indexMegabytes: bytes / 2 ** 20 }
}

/** Does `step` at a steady rate until `end`, and returns how often. */
async function repeat(end: number, everyMs: number, step: (n: number) => unknown): Promise<number> {
  let count = 0
  while (performance.now() < end) await Promise.all([step(count++), sleep(everyMs)])
  return count
}

function median(samples: Sample[], { of }: Measure): number {
  return samples.map(of).sort((a, b) => a - b)[samples.length >> 1] ?? Number.NaN
}

function printRow(label: string, cell: (measure: Measure) => number | string): void {
  const cells = MEASURES.map(cell).map((value, at) =>
    (typeof value === 'number' ? `${+value.toFixed(1)}` : value).padStart(
      (MEASURES[at]?.name.length ?? 0) + 2,
    ),
  )
  console.log(label.padEnd(14) + cells.join(''))
}

/** Prints the verdicts, and returns whether all are good. */
function judge(samples: Sample[]): boolean {
  const third = Math.floor(samples.length / 3)
  const [middle, last] = [samples.slice(third, -third), samples.slice(-third)]
  const isFlat = (measure: Measure): boolean => {
    const before = median(middle, measure)
    return median(last, measure) - before <= (measure.allowance?.(before) ?? Infinity)
  }
  printRow('middle third', (measure) => median(middle, measure))
  printRow('last third', (measure) => median(last, measure))
  printRow('highest', ({ of }) => Math.max(...samples.map(of)))
  printRow('flat', (measure) => (measure.allowance ? (isFlat(measure) ? 'yes' : 'NO') : ''))
  console.log('Flat is a rise of at most 10 % in memory, 4 files and 2 threads between the thirds.')
  return MEASURES.every(isFlat)
}

try {
  const recent = await search({ query: '', limit: 200, snippetWidth: 600 })
  const snippets = recent.results.map(({ hits }) => hits[0]?.snippet).join(' ')
  words = snippets.match(/[a-z]{2,}|\p{Script=Han}{2,4}/gu) ?? []
  const engine = enginesOn(home)[0]?.pid
  if (!engine || words.length === 0) throw new Error('There is no engine, or no history.')
  host.model.script = () => some(200)

  console.log(`${recent.searchedSessions} sessions, ${cpus().length} cores. Medians by interval:`)
  printRow('to minute', ({ name }) => name)
  const samples: Sample[] = []
  const [start, length] = [performance.now(), minutes * 60_000]
  const watch = async (): Promise<void> => {
    for (let row = 1; row <= ROWS; row++) {
      const from = samples.length
      const end = start + (length * row) / ROWS
      await repeat(end, length / SAMPLES, () => samples.push(sample(engine)))
      printRow(`${(minutes * row) / ROWS}`, (measure) => median(samples.slice(from), measure))
    }
  }
  const [turns, searches] = await Promise.all([
    repeat(start + length, TURN_MS, writeTurn),
    repeat(start + length, SEARCH_MS, searchAndRead),
    watch(),
  ])
  if (!judge(samples)) process.exitCode = 1
  console.log(`${turns} turns, each found at once; ${searches} other searches; ${reads} reads.`)
} finally {
  await host.stop()
}
