/**
 * What the model is told of the history tools. The engine applies the defaults and limits.
 *
 * This text opens every model request, so changing it empties the provider's prompt cache.
 */

import type { ValueSpec } from '@deepseek-ai/dsh-tools'

export interface ToolSchema {
  name: string
  description: string
  parameters: Record<string, ValueSpec>
  output: ValueSpec
}

const string: ValueSpec = { type: 'string' }
const integer: ValueSpec = { type: 'integer' }
const required = (spec: ValueSpec): ValueSpec => ({ ...spec, required: true })
const listOf = (items: ValueSpec): ValueSpec => ({ type: 'array', items, required: true })
const record = (properties: Record<string, ValueSpec>): ValueSpec => ({
  type: 'object',
  properties,
  additionalProperties: true,
})

const include: ValueSpec = {
  type: 'string',
  enum: ['messages', 'all'],
  description:
    'messages (default): questions, answers, titles and summaries. all: also reasoning, tool calls, tool results and system text.',
}

const kind: ValueSpec = {
  type: 'string',
  enum: ['conversation', 'report', 'evidence'],
  description:
    'Only conversations, or only the reports or the evidence of research. All by default.',
}

export const sessionSearch: ToolSchema = {
  name: 'session_search',
  description:
    "Find exact text in the user's past conversations and research, such as an error message, identifier or path. Returns sessions with snippets, most hits first. This searches chat history, not files.",
  parameters: {
    query: {
      ...required(string),
      description: 'Space-separated terms. Each must occur as a substring, ignoring case.',
    },
    kind,
    scope: {
      type: 'string',
      enum: ['auto', 'project', 'all'],
      description: 'auto (default) or project: only this project. all: every project.',
    },
    cwd: { ...string, description: "A project directory to use in place of this session's." },
    since: { ...string, description: 'First day to include: YYYY-MM-DD, or 7d for the last week.' },
    until: { ...string, description: 'Last day to include: YYYY-MM-DD.' },
    include,
    limit: { ...integer, description: 'Sessions to return: 10 by default, 50 at most.' },
    per_session: { ...integer, description: 'Snippets for each session: 2 by default, 5 at most.' },
    include_subagents: { type: 'boolean', description: 'Also search subagent sessions.' },
  },
  output: record({
    query: required(string),
    scanned: required(record({ sessions: integer, matched: integer, milliseconds: integer })),
    results: listOf(
      record({
        sessionId: required(string),
        title: string,
        cwd: string,
        updatedAt: string,
        hits: required(integer),
        titleHits: integer,
        snippets: listOf(record({ role: string, time: string, text: string, seq: integer })),
      }),
    ),
    research: { type: 'array', items: record({ dir: required(string), title: string }) },
    errors: listOf(record({ path: string, message: string })),
    text: required(string),
  }),
}

export const sessionRead: ToolSchema = {
  name: 'session_read',
  description:
    'Read a past conversation that a search found. In a long one, pass the seq of a hit as around to read just that part.',
  parameters: {
    session_id: { ...required(string), description: 'A session id, or a unique prefix of one.' },
    cwd: { ...string, description: 'Not needed: sessions are found in every project.' },
    query: { ...string, description: 'Only messages that contain all these terms.' },
    include,
    max_chars: {
      ...integer,
      description: 'Characters to return: 40000 by default, from 1000 to 200000.',
    },
    around: { ...integer, description: 'Only the message with this seq and its neighbours.' },
    context: { ...integer, description: 'Neighbours on each side of around: 4 by default.' },
    from: { ...integer, description: 'Start at the message with this seq.' },
    offset: { ...integer, description: 'Skip this many characters of the first message.' },
  },
  output: record({
    sessionId: required(string),
    title: string,
    cwd: string,
    createdAt: string,
    truncated: { type: 'boolean', required: true },
    transcript: required(string),
    text: required(string),
  }),
}

export const superSearch: ToolSchema = {
  name: 'super_search',
  description:
    "Search the user's past conversations and research by relevance: what they asked, what was answered, titles, reports and their evidence. Use it to recall how something was solved or decided before. Keywords or a whole question both work, in Chinese too.",
  parameters: {
    query: {
      ...required(string),
      description: 'What to look for. "Quotes" keep a phrase together; -word excludes.',
    },
    kind,
    workspace: {
      ...string,
      description: 'A working directory, or "all" for every one. This session\'s by default.',
    },
  },
  output: string,
}
