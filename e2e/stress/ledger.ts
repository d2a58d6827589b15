/**
 * What has been acknowledged, and so must never be lost.
 *
 * A request that a kill cut off may or may not have taken effect. The ledger allows both, until a
 * check has seen which it was.
 */

/** Every message of the campaign starts with a word that starts with this, and no other does. */
export const MARK = 'zq'
export const markIn = (text: string): string | undefined => text.match(/zq\d+[a-z]/g)?.at(-1)
export const answerTo = (question: string): string => question.replace(/.$/, 'a')
/** After a mark, this has the model fail the first time that it is asked. */
export const FAIL_ONCE = ' (fail once)'

export interface Branch {
  root: string
  session: string
  /** The session that holds its turns, as the tree last said. A retry changes it. */
  log: string
  /** None for the root. */
  parent: Branch | undefined
  /** The parent's turn that it follows. */
  after: number
  turns: { turn: number; question: string; answered: boolean }[]
  /** The names that it may have. */
  names: (string | null)[]
  deleted: 'no' | 'maybe' | 'yes'
}

export interface Run {
  topic: string
  /** Its journal as last seen, to which only more may be added. */
  journal: string
  audited: boolean
}

export class Ledger {
  /** The session of each message outside branches, by its mark. */
  readonly messages = new Map<string, string>()
  /** The marks of logs that were removed. */
  readonly removed = new Set<string>()
  /** The conversations that have trees. */
  readonly roots: string[] = []
  /** For each of those, the positions that its saved view may have. */
  readonly views = new Map<string, (number | undefined)[]>()
  /** Each after its parent. */
  readonly branches: Branch[] = []
  /** By folder. */
  readonly runs = new Map<string, Run>()
  readonly counts = {
    turns: 0,
    logs: 0,
    branches: 0,
    retries: 0,
    renames: 0,
    deletes: 0,
    runs: 0,
    resumes: 0,
  }
  private marks = 0

  newMark(): string {
    return `${MARK}${++this.marks}q`
  }

  /** A branch and its descendants. */
  subtree(top: Branch): Branch[] {
    const inside = [top]
    for (const branch of this.branches) {
      if (branch.parent && inside.includes(branch.parent)) inside.push(branch)
    }
    return inside
  }

  /** The marks that a search must find, each with its session, and those that it must not. */
  searchable(): { present: Map<string, string>; absent: Set<string> } {
    const [present, absent] = [new Map(this.messages), new Set(this.removed)]
    for (const { log, turns, deleted } of this.branches) {
      for (const { question, answered } of turns) {
        for (const mark of [question, answerTo(question)]) {
          if (deleted === 'no' && answered) present.set(mark, log)
          if (deleted === 'yes') absent.add(mark)
        }
      }
    }
    return { present, absent }
  }
}
