/** Indexing that lasts long enough to be hit: a project of many logs arrives, and an old one goes. */

import { existsSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { WebHost } from '../../rig/host.ts'
import { bytesRead } from '../../rig/processes.ts'
import { requireFound } from '../checks/search.ts'
import type { Random } from '../random.ts'
import type { Stage } from '../stage.ts'
import { projectFolder, writeClaudeLog, writeLog } from './logs.ts'
import { lasting, type Work } from './work.ts'

const LOGS = 20
/** So many of them are another agent's, which has an index of its own. */
const CLAUDE_LOGS = 5
const LOG_BYTES = 50_000
const PROJECTS_KEPT = 2

export class Indexing {
  private readonly projects: { folders: string[]; marks: string[] }[] = []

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
    const [dsh, claude] = [sandbox.folder(name), sandbox.folder(`${name}-claude`)]
    const marks = new Map<string, string>()
    for (let at = 0; at < LOGS; at++) {
      const [id, printed, said] = [`${name}-log-${at}`, ledger.newMark(), ledger.newMark()]
      const text = (mark: string): string => `${mark} ${filler(random.below(2 ** 30))}`
      const turn = { id, output: text(printed), answer: text(said) }
      if (at < CLAUDE_LOGS) writeClaudeLog(claude, turn)
      else writeLog(dsh, name, turn)
      marks.set(printed, id).set(said, id)
    }
    const old = this.projects.length === PROJECTS_KEPT ? this.projects.shift() : undefined
    for (const folder of old?.folders ?? []) this.remove(folder)
    for (const mark of old?.marks ?? []) {
      ledger.messages.delete(mark)
      ledger.removed.add(mark)
    }
    const move = (draft: string, parent: string): string => {
      const folder = join(sandbox.folder(parent), projectFolder(name))
      renameSync(draft, folder)
      return folder
    }
    const folders = [move(dsh, 'dsh/sessions'), move(claude, 'user/.claude/projects')]
    this.projects.push({ folders, marks: [...marks.keys()] })
    for (const [mark, session] of marks) ledger.messages.set(mark, session)
    ledger.counts.logs += LOGS
    return [...marks.keys()].at(-1) ?? ''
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
  return Array.from({ length: LOG_BYTES / 10 }, (_, at) => word(at)).join(' ')
}
