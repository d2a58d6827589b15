/** The page's words. Each is a pair, English and Chinese, so that neither can be forgotten. */

import { dictionary, type Text } from '../../../i18n/dictionary.tsx'
import { files } from './files.ts'
import { page } from './page.ts'
import { reader } from './reader.ts'
import { run } from './run.ts'
import { settings } from './settings.ts'

const pairs = { ...page, ...files, ...run, ...reader, ...settings } satisfies Record<
  string,
  readonly [string, string]
>

export type Key = keyof typeof pairs
/** The keys that have a form for exactly one. */
type Counted = { [K in Key]: `${K}.one` extends Key ? K : never }[Key]

function language(column: 0 | 1): Record<Key, string> {
  const entries = Object.entries(pairs).map(([key, pair]) => [key, pair[column]])
  return Object.fromEntries(entries)
}

export const words = dictionary('fathom.research', language(0), language(1))

export function isKey(key: string): key is Key {
  return key in pairs
}

interface PageText extends Text<Key> {
  count(key: Counted, n: number): string
}

export function useText(): PageText {
  const { t, language } = words.useText()
  return {
    t,
    language,
    count: (key, n) => t(n === 1 ? `${key}.one` : key, { n: n.toLocaleString(language) }),
  }
}
