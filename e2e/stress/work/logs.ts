/** Logs that are copied into a home. A host does not start beside one that it would not have written. */

import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { eventsOf } from '../../rig/seed.ts'

/** The name under `sessions` of the project whose folder is `/<name>`. */
export const projectFolder = (name: string): string => `--${name}--`

/** Writes a log of one turn, whose answer is under 100 kB, into `parent`. */
export function writeLog(parent: string, project: string, id: string, answer: string): void {
  const createdAt = Date.now() - 60_000
  const cwd = `/${project}`
  const header = { type: 'session', version: 4, id, createdAt, cwd }
  const turns = [{ ask: 'Well?', answer }]
  const events = eventsOf({ title: id, workspace: project, turns }, createdAt)
  const frames = [frame([{ ...header, isSeeded: false, delegationDepth: 0 }]), frame(events)]
  mkdirSync(join(parent, id))
  writeFileSync(join(parent, id, 'session.v4.jsonl.zstd'), Buffer.concat(frames))
}

/** A zstd frame of one stored block. Node 20 has no compressor. */
function frame(lines: object[]): Buffer {
  const text = Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join(''))
  // The magic number, no options, a window of 128 KiB, and the last block's length.
  const head = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, 0, 0, 0])
  head.writeUIntLE((text.length << 3) | 1, 6, 3)
  return Buffer.concat([head, text])
}
