/** Runs as the campaign sees them: in the history, and in their journals on disk. */

import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { RunHistory, RunStep } from '../../plugin/src/wire/research.ts'
import type { WebHost } from '../rig/host.ts'

export interface Entry {
  type: string
  step?: RunStep
}

export function historyOf(host: WebHost): Promise<RunHistory> {
  return host.json('/api/fathom/research/history', { limit: 100_000 })
}

/** The whole lines of a run's journal. */
export function journalOf(dir: string): string {
  const path = join(dir, 'journal.jsonl')
  const text = existsSync(path) ? readFileSync(path, 'utf8') : ''
  return text.slice(0, text.lastIndexOf('\n') + 1)
}

export function entriesOf(journal: string): Entry[] {
  return journal
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
}
