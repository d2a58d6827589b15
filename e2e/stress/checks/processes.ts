/** The hosts are alive and have no complaint of Fathom, and no engine is left without one. */

import { enginesOn } from '../../rig/processes.ts'
import type { Stage } from '../stage.ts'

export async function* checkProcesses(stage: Stage): AsyncIterable<string> {
  const engines = new Set<number>()
  for (const host of stage.hosts) {
    const who = stage.nameOf(host)
    if (!host.pid) {
      yield `${who} has gone down:\n${host.output}`
      continue
    }
    engines.add(await stage.readyEngine(host))
    for (const notice of await host.json<object[]>('/api/fathom/notices')) {
      yield `${who} has a notice: ${JSON.stringify(notice)}`
    }
  }
  for (const { pid, parent } of enginesOn(stage.sandbox.home)) {
    if (!engines.has(pid)) yield `the engine ${pid}, a child of ${parent}, serves no host`
  }
}
