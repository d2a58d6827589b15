/** Research in the host's page: a full page, a tab of the right sidebar, and cards in the chat. */

import { IconGlobeOutlineRegular } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ComponentType, type ReactElement, useEffect } from 'react'
import { researchTools } from '../../../wire/research.ts'
import { openSession } from '../../dsh/navigation.ts'
import type { AnswerProps, Context, Dispose, SlotAddress } from '../../dsh/types.ts'
import { feature } from '../../feature.ts'
import { deepSearch, provideLink } from '../../kit/links.ts'
import { FollowUp, followUp } from './chat/FollowUp.tsx'
import { ResearchThis } from './chat/ResearchThis.tsx'
import { ToolCard } from './chat/ToolCard.tsx'
import { TurnCards } from './chat/TurnCards.tsx'
import { type Host, HostContext, type Settings } from './host.ts'
import { Page } from './Page.tsx'
import { startFrom } from './start/FromAnswer.tsx'
import { showPage } from './state/reveal-hit.ts'
import { goTo, route } from './state/route.ts'
import { words } from './text/index.ts'

/** Names the full page, its entry in the left sidebar, and the tab of the right one. */
const ID = 'fathom-research'
const NAVIGATION = ['layout', 'sessions', 'workspaces', 'uiWorkspace', 'conversation'] as const

export const research = feature(['slots', 'locale', 'configForms', ...NAVIGATION], (ctx) => {
  const t = words.install(ctx)
  const title = (): string => t('research')
  const onPage: Host = {
    form: ctx.configForms.get<Settings>('fathom'),
    workspaces: ctx.workspaces.list,
    openConversation: (id) => openSession(ctx, id),
    followUp: (lead, text) => followUp(ctx, lead, text),
    openRun: goTo,
  }
  const inChat: Host = {
    ...onPage,
    openRun(run) {
      goTo(run, 'history')
      const sidebar = ctx.get('sidebarRight')
      if (sidebar) sidebar.openTab(ID)
      else ctx.layout.selectPanel(ID)
    },
  }
  const fill = <Props extends object>(
    address: SlotAddress,
    host: Host,
    Component: ComponentType<Props>,
  ): void =>
    words.fill(ctx, address, (props: Props) => (
      <HostContext.Provider value={host}>
        <Component {...props} />
      </HostContext.Provider>
    ))

  fill({ name: 'main', key: ID }, onPage, FullPage)
  // The host forgets its page on a reload. This runs after the registration above.
  ctx.slots.inject('main', () => {
    if (route.getSnapshot().showing) ctx.layout.selectPanel(ID)
    return () => {}
  })
  offerEntry(ctx, onPage.form, title)
  provideLink(ctx, showPage, () => ctx.layout.selectPanel(ID))

  feature(['sidebarRightTabs'], (ctx) => {
    const description = (): string => t('tagline')
    const guide = [{ id: ID, order: 50, title, description, icon: IconGlobeOutlineRegular }]
    ctx.effect(() => ctx.sidebarRightTabs.register({ id: ID, kind: ID, title, guide }))
  })(ctx)
  fill({ name: 'sidebar.right.pane.tab', key: ID }, onPage, () => <Page />)

  for (const { name } of researchTools) {
    fill({ name: 'tool.call.toolview', key: name }, inChat, ToolCard)
  }
  fill({ name: 'conversation.chat.turnTail', id: ID }, inChat, TurnCards)
  fill({ name: 'conversation.input.dock', id: ID }, inChat, FollowUp)

  provideLink(ctx, deepSearch, (about) => {
    startFrom(about)
    ctx.layout.selectPanel(ID)
  })
  feature(['sessions', 'uiConversation'], (chats) => {
    const address = { name: 'conversation.chat.assistant-actions', id: ID, order: 21 }
    fill(address, inChat, ({ sessionId, messageId }: AnswerProps) => (
      <ResearchThis ctx={chats} sessionId={sessionId} messageId={messageId} />
    ))
  })(ctx)
})

function FullPage(): ReactElement {
  useEffect(() => {
    route.update({ showing: true })
    return () => route.update({ showing: false })
  }, [])
  return <Page full />
}

/** The left sidebar's entry, for as long as the setting asks for it. */
function offerEntry(ctx: Context<'slots'>, form: Host['form'], label: () => string): void {
  const address = { name: 'sidebar.panellist', id: ID, order: 20, label, locale: 'fathom.research' }
  ctx.slots.inject(address.name, () => {
    let remove: Dispose | undefined
    const update = (): void => {
      const isWanted = form.getSnapshot().value?.sidebarEntry ?? false
      if (isWanted === (remove !== undefined)) return
      remove?.()
      remove = isWanted ? ctx.slots.register(address, EntryIcon) : undefined
    }
    update()
    const unsubscribe = form.subscribe(update)
    return () => {
      unsubscribe()
      remove?.()
    }
  })
}

function EntryIcon({ size }: { size: number }): ReactElement {
  return <IconGlobeOutlineRegular size={size} />
}
