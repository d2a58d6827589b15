/** What the page's components need of the host, which gives them no `ctx`. */

import { createContext, useContext } from 'react'
import type { researchSettings } from '../../../wire/research.ts'
import type { Services, SettingsForm } from '../../dsh/types.ts'
import { useStore } from '../../kit/store.ts'
import type { OpenRun } from './state/route.ts'

export type Setting = (typeof researchSettings)[number]
export type SecretSetting = Extract<Setting, { secret: true }>
type Types = { number: number; boolean: boolean; string: string }
export type Settings = { [S in Setting as S['key']]: Types[S['type']] }

export interface Host {
  form: SettingsForm<Settings>
  workspaces: Services['workspaces']['list']
  openConversation(id: string): Promise<void>
  /** Puts `text` in the composer of the conversation `lead`, or else of a new one. */
  followUp(lead: string | null, text: string): Promise<void>
  /** Opens a run from wherever the component is: the page, or a chat. */
  openRun(run: OpenRun): void
}

export const HostContext = createContext<Host | undefined>(undefined)

export function useHost(): Host {
  const host = useContext(HostContext)
  if (!host) throw new Error('A research component was drawn outside its slots.')
  return host
}

/** Absent until the host has sent them. It sends no {@link SecretSetting}. */
export function useSettings(): Settings | undefined {
  return useStore(useHost().form).value
}
