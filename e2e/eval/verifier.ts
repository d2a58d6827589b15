/** Puts a file of claims to the real model, through a scratch host, and prints the judgements. */

import { Sandbox } from '../rig/sandbox.ts'

const [cases] = process.argv.slice(2)
if (!cases) throw new Error('usage: verifier.ts CASES.json')
const sandbox = await Sandbox.create('headless', { apiKey: process.env.DEEPSEEK_API_KEY })
try {
  const { status, stdout, stderr } = await sandbox.fathom('research', '--judge', cases)
  process.stderr.write(stderr)
  process.stdout.write(stdout)
  process.exitCode = status ?? 1
} finally {
  sandbox.remove()
}
