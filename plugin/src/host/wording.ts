/**
 * Notices: a code and its arguments, passed on as such and put into words only for the reader.
 *
 * The sentences are the engine's catalogue. The page does not have it, and is sent sentences.
 */

import { catalogue } from '../wire/notices.ts'

export type Language = 'en' | 'zh'

type Name = keyof typeof catalogue
type Placeholders<Sentence> = Sentence extends `${string}{${infer Key}}${infer Rest}`
  ? Key | Placeholders<Rest>
  : never
type Keys<N extends Name> = Placeholders<(typeof catalogue)[N][Language]>
type Arguments<N extends Name> = [Keys<N>] extends [never]
  ? []
  : [Record<Keys<N>, Notice | number | Notice[]>]

export interface CodedNotice {
  noticeCode: Name
  [argument: string]: unknown
}

/** A plain string is another program's words, which cannot be translated. */
export type Notice = CodedNotice | string

const SEPARATORS = { words: { en: ', ', zh: '、' }, causes: { en: '; ', zh: '；' } }
const STATUSES = new Map<string, number>(
  Object.values(catalogue).map(({ code, status }) => [code, status]),
)

export function notice<N extends Name>(name: N, ...[values]: Arguments<N>): CodedNotice {
  return { noticeCode: name, ...values }
}

/** The stable name of its kind of failure, such as `INVALID_PARAMS`. */
export function codeOf(notice: Notice): string {
  if (!isCoded(notice)) return 'INTERNAL'
  return notice.noticeCode === 'FromHost' ? `${notice.code}` : catalogue[notice.noticeCode].code
}

/** A code that the catalogue lacks is one of the host's own. */
export function statusOf(code: string): number {
  return STATUSES.get(code) ?? catalogue.FromHost.status
}

/** The language for a tag such as `zh-CN`, if there is a tag. */
export function languageOf(tag: string | null): Language | undefined {
  if (!tag) return undefined
  return /^zh\b/i.test(tag) ? 'zh' : 'en'
}

export function worded(notice: Notice, language: Language = 'en'): string {
  const word = (value: unknown, key = ''): string => {
    if (Array.isArray(value)) {
      // Causes that are all quoted look like a list of words.
      const kind = key === 'causes' || value.some(isCoded) ? 'causes' : 'words'
      return value.map((item) => word(item)).join(SEPARATORS[kind][language])
    }
    if (!isCoded(value)) return typeof value === 'object' ? JSON.stringify(value) : `${value ?? ''}`
    const sentence = catalogue[value.noticeCode][language]
    return sentence.replace(/\{(\w+)\}/g, (_, key: string) => word(value[key], key))
  }
  return word(notice)
}

/** `value` as JSON, with each notice in it as a sentence. */
export function wordedJson(value: unknown, language?: Language): string {
  // A replacer is slow, and most replies hold no notice.
  const json = JSON.stringify(value)
  if (!json.includes('"noticeCode"')) return json
  return JSON.stringify(value, (_key, part) => (isCoded(part) ? worded(part, language) : part))
}

function isCoded(value: unknown): value is CodedNotice {
  const name = (value as Partial<CodedNotice> | null | undefined)?.noticeCode
  return typeof name === 'string' && Object.hasOwn(catalogue, name)
}
