/** A command that is killed part of the way through. */

import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { provided } from '../../rig/paths.ts'
import { MARK } from '../ledger.ts'
import type { Kind } from '../plan.ts'
import type { Random } from '../random.ts'
import type { Stage } from '../stage.ts'

const INDEXING = [['index', '--rebuild'], ['index'], ['search', MARK]]

export class Commands {
  /** How long each command last took when it ran to its end. */
  private readonly lengths = new Map<string, number>()
  private indexings = 0

  constructor(private readonly stage: Stage) {}

  /** The arguments of the next command that does this kind of work. */
  next(kind: Kind, random: Random): string[] {
    const { roots, runs } = this.stage.ledger
    if (kind === 'indexing') return INDEXING[this.indexings++ % INDEXING.length] ?? []
    if (kind === 'branching') return ['tree', random.pick(roots)]
    return ['audit', random.pick([...runs].filter(([, { audited }]) => audited))[0]]
  }

  /**
   * Kills it after a seeded share of the time that it last took. Until that is known, and whenever
   * it is quicker, it runs to its end and must succeed. `prepare` gives each try something to do.
   */
  async kill(args: string[], random: Random, prepare: () => unknown): Promise<void> {
    const key = args.filter((arg, at) => at === 0 || arg.startsWith('--')).join(' ')
    for (;;) {
      prepare()
      const child = this.stage.sandbox.spawn(args, provided('ENGINE'))
      const [began, length] = [performance.now(), this.lengths.get(key)]
      const timer = length && setTimeout(() => child.kill('SIGKILL'), length * random.next())
      child.stdout.resume()
      const [stderr, [status, signal]] = await Promise.all([
        text(child.stderr),
        once(child, 'exit'),
      ])
      clearTimeout(timer)
      if (signal === 'SIGKILL') return
      if (status !== 0) throw new Error(`fathom ${key} ended with ${status ?? signal}: ${stderr}`)
      this.lengths.set(key, performance.now() - began)
    }
  }
}
