/** What the recorder of `fixtures/stored` and its test agree on. */

import { join } from 'node:path'
import { FIXTURES } from '../rig/paths.ts'

/** Stands for the home in `research.json`. */
export const HOME = '<home>'
export const TINY_MODEL = join(FIXTURES, 'models/tiny')
