/** A made-up web that has pages on any question, in English or Chinese. Nothing in it is true. */

import { createHash } from 'node:crypto'
import type { Services } from './services.ts'
import type { SearchResult } from './web.ts'

export interface Page extends SearchResult {
  text: string
}

export const isChinese = (text: string): boolean => /\p{Script=Han}/u.test(text)

/** The two pages that a search for `query` finds. The same query always gives the same pages. */
export function pagesOn(query: string): [Page, Page] {
  const digest = createHash('sha256').update(query).digest()
  const id = 100_000 + (digest.readUInt32BE() % 900_000)
  const [teams, share, weeks] = [40 + digest.readUInt8(4), 11 + (id % 80), 12 + (id % 30)]
  const pick = (english: string, chinese: string): string => (isChinese(query) ? chinese : english)
  const page = (site: string, title: string, fact: string): Page => {
    const about = pick('This page was made up for a scripted run.', '本页为脚本演示而虚构。')
    const text = `# ${title}\n\n${fact}\n\n${about}`
    return { url: `http://${site}.example/${id}`, title, snippet: fact, text }
  }
  return [
    page(
      'surveys',
      pick(`Survey ${id}`, `第 ${id} 号调查`),
      pick(
        `Survey ${id} asked ${teams} teams, and ${share}% of them reported a gain.`,
        `第 ${id} 号调查访问了 ${teams} 个团队，其中 ${share}% 表示有所收益。`,
      ),
    ),
    page(
      'field-notes',
      pick(`Field trial ${id}`, `第 ${id} 号实地试验`),
      pick(
        `Field trial ${id} took ${weeks} weeks to recover its cost.`,
        `第 ${id} 号实地试验用了 ${weeks} 周收回成本。`,
      ),
    ),
  ]
}

/** Has searches find {@link pagesOn} their query, and fetches serve them. */
export function scriptWeb({ web }: Services): void {
  web.search = (query) =>
    pagesOn(query).map(({ url, title, snippet, text }) => {
      web.pages.set(url, text)
      return { url, title, snippet }
    })
  web.fetch = (url) => web.pages.get(url) ?? { status: 404 }
}
