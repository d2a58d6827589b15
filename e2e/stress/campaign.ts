/** The fault campaign: a round for each kill, and every check after each round. */

import { enginesOn } from '../rig/processes.ts'
import { checkProcesses } from './checks/processes.ts'
import { checkRuns } from './checks/runs.ts'
import { checkMessages, checkWholeIndex } from './checks/search.ts'
import { checkTrees } from './checks/trees.ts'
import { plan, Tally } from './plan.ts'
import { Random } from './random.ts'
import { Round, type Workloads } from './round.ts'
import { Stage } from './stage.ts'
import { unlessStuck, until } from './wait.ts'
import { Commands } from './work/commands.ts'
import { Indexing } from './work/indexing.ts'
import { Research } from './work/research.ts'
import { Turns } from './work/turns.ts'

/** How many rounds in a row may end before their kill has come. */
const MAX_MISSES = 30

export class Campaign {
  readonly tally = new Tally()
  private readonly workloads: Workloads

  private constructor(readonly stage: Stage) {
    this.workloads = {
      turns: new Turns(stage),
      indexing: new Indexing(stage),
      research: new Research(stage),
      commands: new Commands(stage),
    }
  }

  static async start(): Promise<Campaign> {
    return new Campaign(await Stage.start())
  }

  /** Fails at the first round that breaks a promise. */
  async run(kills: number, seed: number, log: (line: string) => void = () => {}): Promise<void> {
    const { stage, tally, workloads } = this
    const random = new Random(`${seed}`)
    await this.prepare(random.stream('start'))
    for (const [done, kill] of plan(kills, random).entries()) {
      const name = `Kill ${done + 1}, of ${kill.victim} during ${kill.during}`
      log(name)
      for (let misses = 0; tally.kills.length === done; misses++) {
        if (misses === MAX_MISSES) throw new Error(`${name}: the work is always over too soon.`)
        const round = new Round(stage, workloads, tally, random.stream(`${done}.${misses}`))
        requireNone(name, await unlessStuck(name, round.play(kill)))
        requireNone(name, await unlessStuck(name, this.check()))
      }
    }
    await workloads.research.finish(stage.hosts[0])
    const gaps = tally.gaps.map(({ victim, during }) => `no ${victim} was killed during ${during}`)
    requireNone('At the end', [...(await this.check(true)), ...gaps])
  }

  /** All that is not as the ledger says. `atEnd` adds the checks for which no run may be going on. */
  async check(atEnd = false): Promise<string[]> {
    const { stage } = this
    const problems: string[] = []
    for await (const problem of checkProcesses(stage)) problems.push(problem)
    if (problems.length > 0) return problems
    // Trees come first, because they settle the deletions that were in doubt.
    const checks = [checkTrees(stage), checkMessages(stage), checkRuns(stage, atEnd)]
    for (const check of atEnd ? [...checks, checkWholeIndex(stage)] : checks) {
      for await (const problem of check) problems.push(problem)
    }
    return problems
  }

  /** Ends the hosts, and fails if an engine stays behind. The home is kept. */
  async halt(): Promise<void> {
    const { hosts, sandbox } = this.stage
    await Promise.all(hosts.map((host) => host.halt()))
    sandbox.services.stop()
    await until('every engine follows its host', () => enginesOn(sandbox.home).length === 0)
  }

  /** Two conversations to branch from, some history, and a finished run for `fathom audit`. */
  private async prepare(random: Random): Promise<void> {
    const { stage } = this
    const { turns, indexing, research } = this.workloads
    await stage.fathom('agents', 'claude', 'shared')
    for (const host of stage.hosts) {
      const root = await host.newSession()
      await turns.say(host, root)
      stage.ledger.roots.push(root)
    }
    indexing.addProject(random)
    const [host] = stage.hosts
    await research.start(host, await stage.readyEngine(host), random).done
    await research.finish(host)
    requireNone('Before any kill', await this.check(true))
  }
}

function requireNone(when: string, problems: string[]): void {
  if (problems.length > 0) throw new Error(`${when}:\n${problems.slice(0, 20).join('\n')}`)
}
