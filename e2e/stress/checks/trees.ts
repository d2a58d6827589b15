/** Every acknowledged branch, question, answer, name, view and deletion is in the tree, whoever shows it. */

import { isDeepStrictEqual } from 'node:util'
import type { Line, Tree, View } from '../../../plugin/src/wire/branches.ts'
import { Trees } from '../../rig/tree.ts'
import { answerTo, type Branch, markIn } from '../ledger.ts'
import type { Stage } from '../stage.ts'

export async function* checkTrees(stage: Stage): AsyncIterable<string> {
  const { roots, branches, views } = stage.ledger
  for (const root of roots) {
    const view = await new Trees(stage.hosts[0]).post<View | null>('view', { session: root })
    if (views.get(root)?.includes(view?.x) === false) yield `the view of ${root} is lost`
    const trees = new Map([['the command line', await stage.fathom<Tree>('tree', root)]])
    for (const host of stage.hosts) trees.set(stage.nameOf(host), await new Trees(host).get(root))
    for (const [who, { lines, warnings }] of trees) {
      for (const warning of warnings) yield `${who} warns: ${warning}`
      for (const branch of branches.filter((branch) => branch.root === root)) {
        for (const fault of faults(branch, lines)) {
          yield `for ${who}, branch ${branch.session} ${fault}`
        }
      }
    }
  }
}

/** What was in doubt is settled by the first to show it, and all others must then agree. */
function* faults(branch: Branch, lines: Line[]): Iterable<string> {
  const line = lines.find(({ session }) => session === branch.session)
  if (branch.deleted === 'maybe') branch.deleted = line ? 'no' : 'yes'
  if (branch.deleted === 'yes') {
    if (line) yield 'was deleted and is back'
    return
  }
  if (!line) return yield 'is lost'
  branch.log = line.log
  const from = { session: branch.parent?.session ?? branch.root, turn: branch.after }
  if (!isDeepStrictEqual(line.from, from)) yield `now grows from ${JSON.stringify(line.from)}`
  if (branch.names.includes(line.name)) branch.names = [line.name]
  else yield `is named ${line.name}, not ${branch.names.join(' or ')}`
  for (const { turn, question, answered } of branch.turns) {
    const shown = line.turns.find((shown) => shown.turn === turn)
    if (!shown || markIn(shown.question) !== question) yield `has lost the question ${question}`
    else if (
      answered &&
      !(shown.status === 'completed' && shown.answer.includes(answerTo(question)))
    )
      yield `has lost the answer to ${question}`
  }
}
