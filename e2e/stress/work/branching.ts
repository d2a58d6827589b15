/** A few changes to one tree: a new branch, a name, a view, and a continuation or a deletion, with retries. */

import type { Place, Status } from '../../../plugin/src/wire/branches.ts'
import type { WebHost } from '../../rig/host.ts'
import { Trees } from '../../rig/tree.ts'
import { type Branch, FAIL_ONCE, type Ledger } from '../ledger.ts'
import type { Random } from '../random.ts'
import { until } from '../wait.ts'
import { lasting, type Work } from './work.ts'

/** A tree with more branches than this loses one. */
const MAX_BRANCHES = 6
/** A change has one moment as it is sent and one as it is acknowledged. There are 4 to 6 changes. */
const MOMENTS = 8

export function branching(ledger: Ledger, host: WebHost, root: string, random: Random): Work {
  const gardener = new Gardener(ledger, new Trees(host), root, random)
  const moment = 1 + random.below(MOMENTS)
  return lasting(gardener.work(), () => gardener.moments >= moment)
}

class Gardener {
  moments = 0

  constructor(
    private readonly ledger: Ledger,
    private readonly trees: Trees,
    private readonly root: string,
    private readonly random: Random,
  ) {}

  async work(): Promise<void> {
    const { random } = this
    const answers = this.living().flatMap((parent) =>
      parent.turns.filter(({ answered }) => answered).map(({ turn }) => ({ parent, after: turn })),
    )
    const { parent, after } = random.pick([{ parent: undefined, after: 1 }, ...answers])
    const branch = await this.followUp(parent, after)
    await this.rename(random.pick(this.living()))
    await this.saveView()
    if (this.living().length > MAX_BRANCHES) await this.delete(random.pick(this.living()))
    else await this.goOn(branch)
  }

  private living(): Branch[] {
    return this.ledger.branches.filter(
      ({ root, deleted }) => root === this.root && deleted === 'no',
    )
  }

  private async change<Reply>(send: () => Promise<Reply>): Promise<Reply> {
    this.moments++
    const reply = await send()
    this.moments++
    return reply
  }

  private async followUp(parent: Branch | undefined, after: number): Promise<Branch> {
    const { ledger, root, trees } = this
    const [mark, text] = this.newQuestion()
    const from = { session: parent?.session ?? root, turn: after }
    const { session, turn } = await this.change(() => trees.start(from, text))
    const place = { root, session, log: session, parent, after }
    const branch: Branch = { ...place, turns: [], names: [null], deleted: 'no' }
    ledger.branches.push(branch)
    ledger.counts.branches++
    await this.follow(branch, turn, mark)
    return branch
  }

  private async goOn(branch: Branch): Promise<void> {
    const [mark, text] = this.newQuestion()
    const at = { session: branch.session, turn: branch.after + 1 }
    const { turn } = await this.change(() => this.trees.start(at, text, 'continue'))
    await this.follow(branch, turn, mark)
  }

  private newQuestion(): [mark: string, text: string] {
    const mark = this.ledger.newMark()
    return [mark, this.random.oneIn(3) ? mark + FAIL_ONCE : mark]
  }

  /** Enters a question that was acknowledged, and then its answer. */
  private async follow(branch: Branch, turn: number, question: string): Promise<void> {
    const entry = { turn, question, answered: false }
    branch.turns.push(entry)
    let at = { session: branch.session, turn }
    if ((await this.ending(at)) === 'failed') at = await this.retry(at)
    const status = await this.ending(at)
    if (status !== 'completed') throw new Error(`The answer to ${question} is ${status}.`)
    entry.answered = true
  }

  private ending({ session, turn }: Place): Promise<Status | 'missing'> {
    return until(`turn ${turn} of ${session} ends`, async () => {
      const shown = (await this.trees.line(session)).turns.find((shown) => shown.turn === turn)
      return shown?.status !== 'running' && (shown?.status ?? 'missing')
    })
  }

  private async retry(at: Place): Promise<Place> {
    const place = await this.change(() => this.trees.start(at, '', 'retry'))
    this.ledger.counts.retries++
    return place
  }

  private async rename(branch: Branch): Promise<void> {
    const name = `Name ${this.random.below(1_000_000)}`
    branch.names.push(name)
    await this.change(() => this.trees.post('rename', { session: branch.session, name }))
    branch.names = [name]
    this.ledger.counts.renames++
  }

  private async saveView(): Promise<void> {
    const { root: session, ledger } = this
    const x = this.random.below(1_000_000)
    const view = { open: [], selected: null, anchor: session, x, y: 0, zoom: 1 }
    ledger.views.set(session, [...(ledger.views.get(session) ?? [undefined]), x])
    await this.change(() => this.trees.post('saveView', { session, view }))
    ledger.views.set(session, [x])
  }

  private async delete(top: Branch): Promise<void> {
    const { session, size } = await this.trees.line(top.session)
    const doomed = this.ledger.subtree(top).filter(({ deleted }) => deleted === 'no')
    for (const branch of doomed) branch.deleted = 'maybe'
    await this.change(() => this.trees.post('delete', { session, size }))
    for (const branch of doomed) branch.deleted = 'yes'
    this.ledger.counts.deletes++
  }
}
