/** What is to be killed during what, and the count of what was. */

import type { Random } from './random.ts'

const VICTIMS = ['engine', 'host', 'command'] as const
const KINDS = ['indexing', 'research', 'branching'] as const
export type Victim = (typeof VICTIMS)[number]
export type Kind = (typeof KINDS)[number]

export interface Kill {
  victim: Victim
  during: Kind
}

const pairs = (victims: readonly Victim[]): Kill[] =>
  victims.flatMap((victim) => KINDS.map((during) => ({ victim, during })))

/** Every pair once. After that five kills in seven are of an engine, since a host is slow to start. */
export function plan(count: number, random: Random): Kill[] {
  const kills = random.shuffled(pairs(VICTIMS))
  const deck = pairs([...VICTIMS, ...Array<Victim>(4).fill('engine')])
  while (kills.length < count) kills.push(...random.shuffled(deck))
  return kills.slice(0, count)
}

export class Tally {
  /** For each kill, all that its victim was doing at that instant. */
  readonly kills: { victim: Victim; underWay: Kind[] }[] = []
  /** Further kills, of the engine that was starting in a killed one's place. */
  successors = 0

  /** The pairs in which no kill landed. */
  get gaps(): Kill[] {
    return pairs(VICTIMS).filter(({ victim, during }) => this.count(victim, during) === 0)
  }

  toString(): string {
    const row = (name: string, cells: (number | string)[]): string =>
      name.padEnd(10) + cells.map((cell) => `${cell}`.padStart(11)).join('')
    const rows = VICTIMS.map((victim) =>
      row(victim, [this.count(victim), ...KINDS.map((kind) => this.count(victim, kind))]),
    )
    const more = `${this.successors} more kills were of an engine that was starting in a killed one's place.`
    return [row('', ['kills', ...KINDS]), ...rows, more].join('\n')
  }

  private count(victim: Victim, during?: Kind): number {
    return this.kills.filter(
      (kill) => kill.victim === victim && (!during || kill.underWay.includes(during)),
    ).length
  }
}
