/** Search finds all that was acknowledged and nothing that was deleted, with an index or without. */

import { isDeepStrictEqual } from 'node:util'
import type { SearchReply } from '../../../plugin/src/wire/search.ts'
import type { WebHost } from '../../rig/host.ts'
import { MARK, markIn } from '../ledger.ts'
import type { Stage } from '../stage.ts'

const ALL = 1_000_000

/** Searches for one message amid the work. A reply may lack it only if it says that it is incomplete. */
export async function requireFound(
  stage: Stage,
  host: WebHost | undefined,
  mark: string,
  acceptIncomplete: boolean,
): Promise<void> {
  const request = { query: mark, exact: true, acceptIncomplete }
  const { total, indexing } = await (host
    ? host.json<SearchReply>('/api/fathom/search', request)
    : stage.fathom<SearchReply>('search', '--exact', mark))
  if (total === 1 || (total === 0 && acceptIncomplete && indexing)) return
  const who = host ? stage.nameOf(host) : 'the command line'
  throw new Error(`${who} finds ${mark} ${total} times, and does not say that it is incomplete.`)
}

export async function* checkMessages(stage: Stage): AsyncIterable<string> {
  const { present, absent } = stage.ledger.searchable()
  const replies = await searchEverywhere(stage, MARK, false)
  for (const [who, { results, warnings }] of replies) {
    const found = new Map<string | undefined, string[]>()
    for (const { sessionId, hits } of results) {
      for (const mark of hits.map(({ snippet }) => markIn(snippet))) {
        found.set(mark, [...(found.get(mark) ?? []), sessionId])
      }
    }
    for (const [mark, session] of present) {
      const sessions = found.get(mark) ?? []
      if (sessions.join() !== session) yield `${who} finds ${mark} in [${sessions}], not ${session}`
    }
    for (const mark of absent) if (found.has(mark)) yield `${who} finds ${mark}, which was deleted`
    for (const warning of warnings) yield `${who} warns: ${warning}`
  }
  yield* differences(MARK, replies)
}

/** This covers what research wrote as well, so nothing may be running. */
export async function* checkWholeIndex(stage: Stage): AsyncIterable<string> {
  for (const query of ['e', 'Topic', 'survey teams', 'ab']) {
    yield* differences(query, await searchEverywhere(stage, query, true))
  }
}

/** The replies by who gave them. The first is from the logs alone. */
function searchEverywhere(
  stage: Stage,
  query: string,
  subagents: boolean,
): Promise<[string, SearchReply][]> {
  const request = { query, exact: true, subagents, limit: ALL, perSession: ALL }
  const options = [`--limit=${ALL}`, `--per-session=${ALL}`, ...(subagents ? ['--subagents'] : [])]
  const command = (how: string) => stage.fathom<SearchReply>('search', how, ...options, query)
  const asked: [string, Promise<SearchReply>][] = [
    ['--no-index', command('--no-index')],
    ['the command line', command('--exact')],
    ...stage.hosts.map((host): [string, Promise<SearchReply>] => [
      stage.nameOf(host),
      host.json('/api/fathom/search', request),
    ]),
  ]
  return Promise.all(asked.map(async ([who, reply]) => [who, await reply]))
}

function* differences(query: string, replies: [string, SearchReply][]): Iterable<string> {
  const [scanned, ...indexed] = replies.map(([who, { results, research }]) => ({
    who,
    hits: [
      ...results.flatMap(({ sessionId, hits }) =>
        hits.map(({ seq, snippet }) => `${sessionId} #${seq} ${snippet}`),
      ),
      ...research.flatMap(({ dir, hits }) => hits.map(({ snippet }) => `${dir} ${snippet}`)),
    ].sort(),
  }))
  const expected = scanned?.hits ?? []
  if (expected.length === 0) yield `nothing matches "${query}", so there is nothing to compare`
  for (const { who, hits } of indexed) {
    if (isDeepStrictEqual(hits, expected)) continue
    const at = hits.findIndex((hit, at) => hit !== expected[at])
    const first = at < 0 ? expected[hits.length] : `${hits[at]} against ${expected[at]}`
    yield `${who} differs from --no-index on "${query}": ${hits.length} hits against ${expected.length}; first ${first}`
  }
}
