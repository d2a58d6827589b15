/** Research from the page. A run goes on across rounds, and whichever host is next resumes it. */

import type { RunHistory, RunRequest, RunView } from '../../../plugin/src/wire/research.ts'
import type { WebHost } from '../../rig/host.ts'
import { entriesOf, historyOf, journalOf } from '../journal.ts'
import type { Random } from '../random.ts'
import type { Stage } from '../stage.ts'
import { until } from '../wait.ts'
import type { Work } from './work.ts'

const REQUESTS: Omit<RunRequest, 'topic'>[] = [
  { kind: 'deepsearch', rounds: 1 },
  { kind: 'deepsearch', rounds: 2 },
  { kind: 'deep_research', depth: 1, review: true },
]
/** A kill is aimed at one of the next so many entries of the journal, which has 50 to 120. */
const REACH = 40

export class Research {
  /** The run that each engine was last given. */
  private readonly held = new Map<number, string>()
  private topics = 0

  constructor(private readonly stage: Stage) {}

  isUnderWay(engine: number): boolean {
    const dir = this.held.get(engine)
    return dir !== undefined && entriesOf(journalOf(dir)).at(-1)?.type !== 'ended'
  }

  /** Sees to it that `engine` has a run. The work is done when that has been acknowledged. */
  start(host: WebHost, engine: number, random: Random): Work {
    const entries = (): number => entriesOf(journalOf(this.held.get(engine) ?? '')).length
    const reach = random.below(REACH)
    let ripeAt = Infinity
    const take = async (): Promise<void> => {
      if (!this.isUnderWay(engine)) this.held.set(engine, await this.resumeOrBegin(host, random))
      ripeAt = entries() + reach
    }
    return {
      done: take(),
      isRipe: () => entries() >= ripeAt,
      isUnderWay: () => this.isUnderWay(engine),
    }
  }

  /** Resumes every run that was cut off, and waits for all to end. */
  async finish(host: WebHost): Promise<void> {
    for (const { dir, status } of (await historyOf(host)).runs) {
      if (status === 'interrupted') await this.resume(host, dir)
      const hasEnded = async (): Promise<boolean> =>
        (await host.json<RunView>('/api/fathom/research/state', { dir })).card.status !== 'running'
      await until(`${dir} ends`, hasEnded, 100)
    }
  }

  private async resumeOrBegin(host: WebHost, random: Random): Promise<string> {
    const { runs }: RunHistory = await historyOf(host)
    const cut = runs.findLast(({ status }) => status === 'interrupted')
    if (cut) return this.resume(host, cut.dir)
    // One word, so that no run remembers another.
    const topic = `Topic${++this.topics}x`
    const request = { ...random.pick(REQUESTS), topic }
    const { card } = await host.json<RunView>('/api/fathom/research/start', request)
    this.stage.ledger.runs.set(card.dir, { topic, journal: '', audited: false })
    this.stage.ledger.counts.runs++
    return card.dir
  }

  private async resume(host: WebHost, dir: string): Promise<string> {
    const { runs, counts } = this.stage.ledger
    const { card } = await host.json<RunView>('/api/fathom/research/resume', { dir })
    // A kill may have cut off the reply to its start.
    if (!runs.has(dir)) runs.set(dir, { topic: card.topic, journal: '', audited: false })
    counts.resumes++
    return dir
  }
}
