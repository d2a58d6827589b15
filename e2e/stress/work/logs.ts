/** Logs that are copied into a home. A host does not start beside one that it would not have written. */

import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { eventsOf } from '../../rig/seed.ts'

/** The name under `sessions` of the project whose folder is `/<name>`. */
export const projectFolder = (name: string): string => `--${name}--`

/** One turn, of under 100 kB. */
export interface Turn {
  id: string
  output: string
  answer: string
}

/** Writes a log of DSH into `parent`. */
export function writeLog(parent: string, project: string, { id, output, answer }: Turn): void {
  const createdAt = Date.now() - 60_000
  const cwd = `/${project}`
  const header = { type: 'session', version: 4, id, createdAt, cwd }
  const turns = [{ ask: 'Well?', work: [{ command: 'make', output }], answer }]
  const events = eventsOf({ title: id, workspace: project, turns }, createdAt)
  const frames = [frame([{ ...header, isSeeded: false, delegationDepth: 0 }]), frame(events)]
  mkdirSync(join(parent, id))
  writeFileSync(join(parent, id, 'session.v4.jsonl.zstd'), Buffer.concat(frames))
}

/** Writes a log of Claude Code into `parent`. */
export function writeClaudeLog(parent: string, { id, output, answer }: Turn): void {
  const messages = [
    ['user', { type: 'text', text: 'Well?' }],
    ['assistant', { type: 'tool_use', id, name: 'Bash', input: { command: 'make' } }],
    ['user', { type: 'tool_result', tool_use_id: id, content: output }],
    ['assistant', { type: 'text', text: answer }],
  ] as const
  const rows = messages.map(([role, block], at) => ({
    type: role,
    message: { id: `${id}-${at}`, role, content: [block] },
    uuid: `${id}-${at}`,
    parentUuid: at > 0 ? `${id}-${at - 1}` : null,
    timestamp: new Date().toISOString(),
    sessionId: id,
  }))
  writeFileSync(join(parent, `${id}.jsonl`), rows.map((row) => `${JSON.stringify(row)}\n`).join(''))
}

/** A zstd frame of one stored block. Node 20 has no compressor. */
function frame(lines: object[]): Buffer {
  const text = Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join(''))
  // The magic number, no options, a window of 128 KiB, and the last block's length.
  const head = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, 0, 0, 0])
  head.writeUIntLE((text.length << 3) | 1, 6, 3)
  return Buffer.concat([head, text])
}
