/** Indexing that lasts long enough to be hit: a project of many logs arrives, and an old one goes. */

import { existsSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { WebHost } from '../../rig/host.ts'
import { bytesRead } from '../../rig/processes.ts'
import { requireFound } from '../checks/search.ts'
import type { Random } from '../random.ts'
import type { Stage } from '../stage.ts'
import { projectFolder, writeLog } from './logs.ts'
import { lasting, type Work } from './work.ts'

const LOGS = 20
const LOG_BYTES = 50_000
const PROJECTS_KEPT = 2

export class Indexing {
  private readonly projects: { folder: string; marks: string[] }[] = []

  constructor(private readonly stage: Stage) {}

  /** It is under way from when `engine` has read a log's worth until a search for the last returns. */
  start(host: WebHost, engine: number, random: Random): Work {
    const mark = this.addProject(random)
    const before = bytesRead(engine)
    const hasRead = (logs: number) => () => bytesRead(engine) - before >= logs * LOG_BYTES
    const found = requireFound(this.stage, host, mark, false)
    return lasting(found, hasRead(1 + random.below(LOGS - 1)), hasRead(1))
  }

  /** Returns the mark of its last log. */
  addProject(random: Random): string {
    const { ledger, sandbox } = this.stage
    const name = `project-${ledger.counts.logs}`
    const draft = sandbox.folder(name)
    const marks = Array.from({ length: LOGS }, () => ledger.newMark())
    const sessionOf = (at: number): string => `${name}-log-${at}`
    for (const [at, mark] of marks.entries()) {
      writeLog(draft, name, sessionOf(at), `${mark} ${filler(random.below(2 ** 30))}`)
    }
    const old = this.projects.length === PROJECTS_KEPT ? this.projects.shift() : undefined
    if (old) this.remove(old.folder)
    for (const mark of old?.marks ?? []) {
      ledger.messages.delete(mark)
      ledger.removed.add(mark)
    }
    const folder = join(sandbox.home, 'sessions', projectFolder(name))
    renameSync(draft, folder)
    this.projects.push({ folder, marks })
    for (const [at, mark] of marks.entries()) ledger.messages.set(mark, sessionOf(at))
    ledger.counts.logs += LOGS
    return marks.at(-1) ?? ''
  }

  /** The index is a cache. Without it, the next engine and the next command start from nothing. */
  dropIndex(): void {
    this.remove(join(this.stage.sandbox.home, 'fathom/index'))
  }

  /** At one stroke, since others are writing there. */
  private remove(folder: string): void {
    const bin = join(this.stage.sandbox.root, 'bin')
    if (existsSync(folder)) renameSync(folder, bin)
    rmSync(bin, { recursive: true, force: true, maxRetries: 5 })
  }
}

function filler(start: number): string {
  const word = (at: number): string => (0x1000 + (((start + at) * 7919) % 0xefff)).toString(16)
  return Array.from({ length: LOG_BYTES / 5 }, (_, at) => word(at)).join(' ')
}
