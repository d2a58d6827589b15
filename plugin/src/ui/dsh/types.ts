/** The parts of the host's browser API that Fathom uses. The host ships no types. */

import type { ComponentType } from 'react'

export type Dispose = () => void

export interface Store<T> {
  getSnapshot(): T
  subscribe(listener: () => void): Dispose
}

export interface KeyBinding {
  code: string
  modifiers: string[]
}

export interface ShortcutRow {
  id: string
  binding: KeyBinding | null
  /** Whether the user has changed or removed the default. */
  modified: boolean
  keys: string[]
  aria?: string
}

/** A tool call in a chat. Once it has a result, its name is in `call`. */
export interface ToolCall {
  callId: string
  seq?: number
  name?: string
  call?: { name: string }
  content?: { text?: string }[]
  /** What the tool left for its card. */
  meta?: unknown
  subCalls?: ToolCall[]
}

/** A part of a message. An answer's parts have a `kind`, and a question's a `type`. */
export interface Block {
  kind?: string
  type?: string
  text?: string
}

/** One row of a loaded chat. */
export interface ChatNode {
  key: string
  kind: string
  /** For a question, its message id. */
  id: string
  anchorSeq: number
  location: { turn?: { turn: number; end?: { data: { reason: { kind: string } } } } }
  data: {
    finalNode?: { messageId?: string; blocks?: Block[] }
    content?: Block[]
    root?: ToolCall
    /** Of a summary, whose text a newer host leaves out. */
    summaryEventSeq?: number | null
  }
}

export interface Chat {
  order: string[]
  nodes: { get(key: string): ChatNode | undefined }
  locations: { getTurn(turn: number): string[] }
}

export interface SessionBinding {
  session: {
    loadThrough(seq: number): Promise<void>
    cancel(): Promise<{ error?: { message: string } }>
  }
}

export interface SessionRow {
  projectionValues?: { turnOutline?: { turn: number; seq: number }[] }
}

export interface SettingsForm<Values>
  extends Store<{
    value: Values | undefined
    /** What applies where the user has set nothing. */
    base: Partial<Values> | undefined
    writable: boolean
  }> {
  /** Resolves to false if the host refuses the value. */
  set<K extends keyof Values>(field: K, value: Values[K]): Promise<boolean>
  unset(field: keyof Values): Promise<boolean>
}

export interface SlotAddress {
  name: string
  id?: string
  key?: string
  order?: number
  /** For a slot that the host lists by name, such as a tab. */
  label?(): string
  /** For the composer: anything but null takes its place. */
  select?(chat: { sessionId: string; pendingInteraction?: unknown }): object | null
}

/** What an action under an answer in Chat is given. */
export interface AnswerProps {
  sessionId: string
  messageId: string
}

/** What it is given besides, to follow the chat. */
export interface ChatProps {
  useChat<T>(select: (chat: Chat) => T): T
}

/** What a tab beside Chat is given. */
export interface ViewProps {
  sessionId: string
  useInput<T>(select: (input: { draft: string }) => T): T
  inputActions: {
    captureInsertion(): { start: number; end: number }
    /** False while the composer is sending. */
    insertText(text: string, span: { start: number; end: number }): boolean
  }
}

export interface Services {
  loader: { await(): Promise<void> }
  slots: {
    inject(slot: string, register: () => Dispose): Dispose
    register<Props>(
      address: SlotAddress & { locale?: string },
      component: ComponentType<Props>,
    ): Dispose
  }
  locale: {
    register(namespace: string, texts: Record<'en' | 'zh', Record<string, string>>): Dispose
    bind(namespace: string): (key: string, values?: Record<string, string | number>) => string
    getLocale(): { active: string }
  }
  shortcuts: {
    runtime: 'web' | 'desktop'
    platform: 'macos' | 'windows' | 'linux'
    catalog: Store<ShortcutRow[]>
    /** Throws if a default is another command's too. */
    register(command: {
      id: string
      label(): string
      aliases: string[]
      regions: string[]
      modals: string[]
      defaults: Record<string, KeyBinding>
      resolve(): { status: 'handled'; run(): void }
    }): Dispose
  }
  sessions: {
    list: Store<{ byId: Record<string, SessionRow | undefined> }>
    refresh(): Promise<unknown>
    /** Makes a blank session, and gives its id. */
    create(where: { workspaceId: string | undefined }): Promise<string>
    using<T>(
      id: string,
      options: { source: string },
      use: (reference: { ready: Promise<SessionBinding> }) => Promise<T>,
    ): Promise<T>
  }
  workspaces: {
    list: Store<{ items: { workspaceId: string; title: string }[]; archivedSessionIds: string[] }>
    create(workspace: { path: string }): Promise<{ workspaceId: string }>
  }
  uiWorkspace: {
    /** Throws on an id that the page does not know, and silently ignores an archived one. */
    openSession(id: string): void
    unarchiveSession(id: string): Promise<unknown>
  }
  conversation: {
    input: {
      /** Puts `prompt` in the session's composer, if that is empty. */
      requestDraftInitialization(session: SessionBinding, draft: { prompt: string }): unknown
    }
  }
  uiConversation: {
    binding(session: SessionBinding): { target(view: 'chat'): Store<Chat | undefined> }
  }
  /** Shows a full page. Throws unless the `main` slot has that key. */
  layout: { selectPanel(key: string): void }
  /** Throws while a full page is showing. */
  sidebarRight: { openTab(kind: string): void }
  sidebarRightTabs: {
    register(type: {
      id: string
      kind: string
      title(): string
      /** Its entries on the sidebar's start page. */
      guide: { id: string; order: number; title(): string; description(): string; icon: unknown }[]
    }): Dispose
  }
  configForms: { get<Values>(row: string): SettingsForm<Values> }
}

/** A plugin's handle on the page. What is registered through it is undone when it unloads. */
export interface Scope {
  get<K extends keyof Services>(name: K): Services[K] | undefined
  inject<K extends keyof Services>(names: K[], use: (ctx: Context<K>) => void): unknown
  effect(setUp: () => Dispose): Dispose
}

/** A scope that has declared the services `K`. Reading an undeclared one throws. */
export type Context<K extends keyof Services = never> = Scope & Pick<Services, K>
