/** Seeded choices. Each piece of work has a stream of its own, so timing cannot reorder them. */

import { createHash } from 'node:crypto'

export class Random {
  private drawn = 0

  constructor(private readonly seed: string) {}

  stream(name: string): Random {
    return new Random(`${this.seed}/${name}`)
  }

  /** From 0 up to but not including 1. */
  next(): number {
    const digest = createHash('sha256')
      .update(`${this.seed}#${this.drawn++}`)
      .digest()
    return digest.readUInt32BE() / 2 ** 32
  }

  below(limit: number): number {
    return Math.floor(this.next() * limit)
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0
  }

  pick<T>(items: readonly T[]): T {
    const item = items[this.below(items.length)]
    if (item === undefined) throw new Error('There is nothing to pick from.')
    return item
  }

  shuffled<T>(items: readonly T[]): T[] {
    const keyed = items.map((item) => ({ item, key: this.next() }))
    return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item)
  }
}
