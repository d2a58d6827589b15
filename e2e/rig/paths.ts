/** Where the rig finds the checkout and the programs that `cargo xtask` has set up. */

import { join } from 'node:path'

export const ROOT = join(import.meta.dirname, '../..')
export const FIXTURES = join(ROOT, 'fixtures')

export function provided(what: 'DSH' | 'PACKAGE' | 'ENGINE' | 'CHROMIUM'): string {
  const path = process.env[`FATHOM_${what}`]
  if (!path) throw new Error(`FATHOM_${what} is not set. Run this through cargo xtask.`)
  return path
}
