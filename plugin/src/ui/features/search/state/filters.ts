/** The dialog's controls, and the request that they stand for. */

import type { ResultKind, Role, SearchRequest } from '../../../../wire/search.ts'

export const SPEAKERS = [
  'everything',
  'everyone',
  'questions',
  'answers',
  'reports',
  'evidence',
] as const

export interface Filters {
  /** A working directory, or empty for all. */
  workspace: string
  dates: 'anyTime' | 'today' | 'week' | 'month' | 'custom'
  /** The days of a custom range, as a date input gives them. Either may be empty. */
  since: string
  until: string
  /** Whose words. A report is a model's, and evidence is a source's. */
  speaker: (typeof SPEAKERS)[number]
  exact: boolean
  tools: boolean
}

export const NO_FILTERS: Filters = {
  workspace: '',
  dates: 'anyTime',
  since: '',
  until: '',
  speaker: 'everything',
  exact: false,
  tools: false,
}

const SPOKEN: Role[] = ['user', 'assistant', 'title', 'summary']
const ROLES: Partial<Record<Filters['speaker'], Role[]>> = {
  questions: ['user'],
  answers: ['assistant'],
}
/** Not system prompts or injected text, which are much the same in every conversation. */
const WORK: Role[] = ['reasoning', 'tool_call', 'tool_result']

const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone

/** Whether the filters hide anything. */
export function narrows({ workspace, dates, speaker, exact }: Filters): boolean {
  return workspace !== '' || dates !== 'anyTime' || speaker !== 'everything' || exact
}

export function requestFor(query: string, filters: Filters): SearchRequest {
  const { workspace, speaker, exact } = filters
  const tools = filters.tools && query.trim() !== ''
  return {
    query,
    exact,
    workspace: workspace || undefined,
    ...daysOf(filters),
    timeZone,
    kinds: kindsOf(query, filters),
    roles: tools ? [...(ROLES[speaker] ?? SPOKEN), ...WORK] : (ROLES[speaker] ?? []),
    include: tools ? 'all' : 'messages',
  }
}

function kindsOf(query: string, { speaker, workspace }: Filters): ResultKind[] {
  if (speaker === 'reports') return ['report']
  if (speaker === 'evidence') return ['evidence']
  // Research is in no workspace, and is not among the recent conversations.
  const hasResearch = speaker === 'everything' && workspace === '' && query.trim() !== ''
  return hasResearch ? ['conversation', 'report', 'evidence'] : ['conversation']
}

function daysOf({ dates, since, until }: Filters): Pick<SearchRequest, 'since' | 'until'> {
  if (dates === 'custom') return { since: since || undefined, until: until || undefined }
  if (dates === 'anyTime') return {}
  const first = new Date()
  first.setDate(first.getDate() - { today: 0, week: 6, month: 29 }[dates])
  return { since: `${first.getFullYear()}/${first.getMonth() + 1}/${first.getDate()}` }
}
