/** One round: every kind of work starts, one process is killed, and whatever died is brought back. */

import { setTimeout as sleep } from 'node:timers/promises'
import { inspect } from 'node:util'
import type { WebHost } from '../rig/host.ts'
import { isEngine } from '../rig/processes.ts'
import { Trees } from '../rig/tree.ts'
import { requireFound } from './checks/search.ts'
import type { Kill, Kind, Tally } from './plan.ts'
import type { Random } from './random.ts'
import type { Stage } from './stage.ts'
import { until } from './wait.ts'
import { branching } from './work/branching.ts'
import type { Commands } from './work/commands.ts'
import type { Indexing } from './work/indexing.ts'
import type { Research } from './work/research.ts'
import type { Turns } from './work/turns.ts'
import type { Work } from './work/work.ts'

/** Two kills in three come up to this long after the point at which they are aimed. */
const MAX_DELAY_MS = 40

export interface Workloads {
  turns: Turns
  indexing: Indexing
  research: Research
  commands: Commands
}

export class Round {
  private readonly target: WebHost
  private readonly bystander: WebHost
  private readonly pending: Promise<void>[] = []
  private readonly problems: string[] = []
  /** What of the target's has been killed so far. */
  private killed: 'engine' | 'host' | undefined

  constructor(
    private readonly stage: Stage,
    private readonly workloads: Workloads,
    private readonly tally: Tally,
    private readonly random: Random,
  ) {
    const [first, second] = stage.hosts
    ;[this.target, this.bystander] = random.oneIn(2) ? [first, second] : [second, first]
  }

  /** Returns what went wrong. If the work is over before its moment comes, nothing is killed. */
  async play({ victim, during }: Kill): Promise<string[]> {
    const { stage, target, random } = this
    const engine = await stage.readyEngine(target)
    const works = this.startWork(engine, { victim, during })
    const aim = works.get(during)
    if (victim === 'command') await this.killCommand(during)
    else if (aim && (await this.reach(aim))) {
      const underWay = [...works].filter(([, work]) => work.isUnderWay()).map(([kind]) => kind)
      if (underWay.includes(during)) {
        this.tally.kills.push({ victim, underWay })
        await (victim === 'host' ? this.killHost(engine) : this.killEngine(engine))
        if (victim === 'engine' && random.oneIn(5)) await this.killSuccessor(engine)
      }
    }
    // A search that follows a turn joins the list while we wait.
    for (const work of this.pending) await work
    if (this.killed === 'host') await target.boot()
    if (this.problems.length === 0) await this.waitForAnswers()
    return this.problems
  }

  private startWork(engine: number, { victim, during }: Kill): Map<Kind, Work> {
    const { stage, target, bystander, random } = this
    const { ledger } = stage
    const { turns, indexing, research } = this.workloads
    const works = new Map<Kind, Work>()
    if (victim !== 'command' && (during === 'indexing' || random.oneIn(4))) {
      if (random.oneIn(3)) indexing.dropIndex()
      works.set('indexing', indexing.start(target, engine, random.stream('indexing')))
    }
    if (during === 'research' || random.oneIn(3) || research.isUnderWay(engine)) {
      works.set('research', research.start(target, engine, random.stream('research')))
    }
    const [near = '', far = ''] = random.shuffled(ledger.roots)
    works.set('branching', branching(ledger, target, near, random.stream('near')))
    for (const { done } of works.values()) this.expect(target, done)
    this.expect(bystander, branching(ledger, bystander, far, random.stream('far')).done)

    for (const host of stage.hosts) {
      const searchAtOnce = (mark: string): void => {
        for (const searcher of [...stage.hosts, undefined]) {
          this.expect(searcher, requireFound(stage, searcher, mark, searcher !== undefined))
        }
      }
      this.expect(host, turns.next(host, random.stream(stage.nameOf(host))).then(searchAtOnce))
    }
    return works
  }

  /** Work must succeed, unless its own host or engine was killed and the failure says as much. */
  private expect(host: WebHost | undefined, work: Promise<void>): void {
    const judge = (error: Error): void => {
      const isCutOff =
        /"code":"ENGINE_(STOPPED|UNAVAILABLE)"/.test(error.message) ||
        (this.killed === 'host' && /^(fetch failed|terminated)$/.test(error.message))
      if (host === this.target && this.killed && isCutOff) return
      const who = host ? this.stage.nameOf(host) : 'a command'
      this.problems.push(`${who} failed: ${inspect(error)}`)
      if (host && !host.pid) this.problems.push(`${who} has gone down:\n${host.output}`)
    }
    this.pending.push(work.catch(judge))
  }

  /** Waits for the seeded moment in `work`, and says whether it came. */
  private async reach(work: Work): Promise<boolean> {
    let isDone = false
    void Promise.allSettled([work.done]).then(() => {
      isDone = true
    })
    await until('the work gets on', () => work.isRipe() || (isDone && !work.isUnderWay()), 1)
    if (!this.random.oneIn(3)) await sleep(this.random.next() ** 2 * MAX_DELAY_MS)
    return work.isRipe()
  }

  private async killCommand(during: Kind): Promise<void> {
    const { commands, indexing } = this.workloads
    const random = this.random.stream('command')
    const prepare = (): unknown => during === 'indexing' && indexing.addProject(random)
    await commands.kill(commands.next(during, random), random, prepare)
    this.tally.kills.push({ victim: 'command', underWay: [during] })
  }

  private async killHost(engine: number): Promise<void> {
    this.killed = 'host'
    await this.target.halt('SIGKILL')
    await until('the engine follows its host', () => !isEngine(engine, this.stage.sandbox.home))
  }

  private async killEngine(engine: number): Promise<void> {
    this.killed = 'engine'
    if (!isEngine(engine, this.stage.sandbox.home)) throw new Error('The engine died by itself.')
    process.kill(engine, 'SIGKILL')
    await until('the engine is gone', () => !isEngine(engine, this.stage.sandbox.home), 1)
  }

  private async killSuccessor(engine: number): Promise<void> {
    const { stage, target } = this
    const asking = async (): Promise<void> => void (await stage.readyEngine(target))
    this.expect(target, asking())
    const other = (pid: number | undefined) => pid !== engine && pid
    const successor = await until('an engine starts', () => other(stage.engineOf(target)), 2)
    await sleep(this.random.next() * MAX_DELAY_MS)
    await this.killEngine(successor)
    this.tally.successors++
  }

  /** A question whose reply was cut off may be running all the same. */
  private async waitForAnswers(): Promise<void> {
    const { stage, target } = this
    await stage.readyEngine(target)
    for (const root of stage.ledger.roots) {
      await until('all answers end', async () => !(await new Trees(target).line(root)).running)
    }
  }
}
