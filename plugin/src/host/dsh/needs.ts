/** What each part of Fathom needs of the host. It is tested for, since a version says too little. */

import { APP_IDENTITY, createUserMessage } from '@deepseek-ai/dsh-llm'
import { buildForkSeed } from '@deepseek-ai/dsh-session'
import { defineTool } from '@deepseek-ai/dsh-tools'
import { RpcError } from '../engine/rpc.ts'
import { type CodedNotice, notice } from '../wording.ts'
import { service } from './helpers.ts'
import { canListTools } from './tools.ts'
import type { Scope, Services } from './types.ts'

export const HOST_VERSION = APP_IDENTITY?.version ?? '?'

const ALWAYS = ['PartHistoryTools', 'PartResearch'] as const
const WITH_A_PAGE = ['PartBranches', 'PartModels', 'PartAttachments', 'PartPromotion'] as const
export type Part = (typeof ALWAYS | typeof WITH_A_PAGE)[number]

/** The parts that this profile should have. */
export const partsOf = (ctx: Scope): Part[] => [
  ...ALWAYS,
  ...(ctx.get('connection') ? WITH_A_PAGE : []),
]

type Methods = { [K in keyof Services]?: (keyof Services[K])[] }

const MODELS: Methods = {
  agentDefaultModel: ['currentSelection'],
  llm: ['stream', 'listProviders', 'listModels', 'resolveModelInfo', 'providerRetryPolicy'],
}

const LACKING: Record<Part, (ctx: Scope) => string[]> = {
  PartHistoryTools: (ctx) => [
    ...absent({ defineTool }),
    ...methods(ctx, { tools: ['register', 'get'], sessions: ['get', 'flush'] }),
  ],
  PartResearch: (ctx) => [
    ...absent({ createUserMessage }),
    ...methods(ctx, {
      agents: ['create', 'resume', 'get', 'withoutInitiator'],
      ...MODELS,
      // A profile without the web can still research files.
      ...(ctx.get('web') && { web: ['search'] }),
    }),
  ],
  PartBranches: (ctx) => [
    ...absent({ createUserMessage, buildForkSeed }),
    ...methods(ctx, {
      agents: ['create', 'resume', 'get'],
      permissionPresets: ['set', 'current'],
      sessionQuery: ['observeSession'],
      sessions: ['flush'],
      tools: ['guard', 'restrict', 'get'],
      workspaceRegistry: ['archiveSession'],
    }),
    ...(canListTools(service(ctx, 'tools')) ? [] : ['tools.getAll']),
  ],
  PartModels: (ctx) => methods(ctx, MODELS),
  PartAttachments: (ctx) => methods(ctx, { attachments: ['saveImage', 'saveFile', 'readImage'] }),
  PartPromotion: (ctx) =>
    methods(ctx, {
      permissionPresets: ['catalog'],
      sessionTitle: ['rename'],
      workspaceRegistry: ['list'],
    }),
}

/** Why `part` cannot work here, if it cannot. */
export function obstacle(ctx: Scope, part: Part): CodedNotice | undefined {
  const names = LACKING[part](ctx)
  return names.length > 0 ? hostLacks(notice(part), names) : undefined
}

/** Refuses a request for a part that cannot work. */
export function requireHost(ctx: Scope, part: Part): void {
  const why = obstacle(ctx, part)
  if (why) throw new RpcError(why)
}

export function hostLacks(feature: CodedNotice, names: string[]): CodedNotice {
  return notice('HostLacks', { feature, version: HOST_VERSION, names })
}

/** The folder of the host's sessions, if its store tells. That of SQLite calls it `rootPath`. */
export function sessionsFolder(ctx: Scope): string | undefined {
  const store: { root?: string; rootPath?: string } = service(ctx, 'sessionPersistence')
  return store.root ?? store.rootPath
}

function absent(imported: Record<string, unknown>): string[] {
  return Object.keys(imported).filter((name) => imported[name] === undefined)
}

function methods(ctx: Scope, needed: Methods): string[] {
  return Object.entries(needed).flatMap(([name, members]) => {
    const found = ctx.get(name as keyof Services) as Record<string, unknown> | undefined
    if (!found) return name
    return members.filter((key) => typeof found[key] !== 'function').map((key) => `${name}.${key}`)
  })
}
