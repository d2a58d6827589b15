/** Branches in the page: the Tree View tab, and the action under each answer in Chat. */

import { Modal, Toast } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import { appendToComposer } from '../../dsh/composer.ts'
import { endingOf } from '../../dsh/endings.ts'
import { openSession } from '../../dsh/navigation.ts'
import { isOpen, passageInChat, selectChatTab } from '../../dsh/tabs.ts'
import type { AnswerProps, ChatProps, Context, ViewProps } from '../../dsh/types.ts'
import { feature } from '../../feature.ts'
import { provideLink, treeView } from '../../kit/links.ts'
import { useStore } from '../../kit/store.ts'
import { IconFollowUp } from './icons.tsx'
import { summaryNews } from './state/conclusion.ts'
import { TreeController } from './state/controller.ts'
import { openTreeView, orphanedTree, showInTree } from './state/open-request.ts'
import { TreeView } from './TreeView.tsx'
import { useText, words } from './text.ts'

const ID = 'fathom-tree'
const TOAST_MS = 6000
/** The endings of a turn after which the engine takes a follow-up. */
const FINISHED = ['completed', 'max-tokens']

type Page = Context<'slots' | 'locale' | 'sessions' | 'workspaces' | 'uiWorkspace'>

export const branches = feature(
  ['slots', 'locale', 'sessions', 'workspaces', 'uiWorkspace'],
  (ctx) => {
    const t = words.install(ctx)
    const tab = { name: 'conversation.view', id: ID, order: 20, label: () => t('title') }
    words.fill(ctx, tab, (props: ViewProps) => <Tab key={props.sessionId} ctx={ctx} view={props} />)
    words.fill(
      ctx,
      { name: 'conversation.chat.assistant-actions', id: ID, order: 20 },
      (answer: AnswerProps & ChatProps) => <FollowUp ctx={ctx} answer={answer} />,
    )
    words.fill(ctx, { name: 'shell.overlay', id: ID }, () => {
      const root = useStore(orphanedTree)
      const news = useStore(summaryNews)
      return (
        <>
          {root && <OrphanedTree key={root} ctx={ctx} root={root} />}
          {news && (
            <Toast text={t(news)} holdMs={TOAST_MS} onDone={() => summaryNews.set(undefined)} />
          )}
        </>
      )
    })
    provideLink(ctx, treeView, (session, hit, intent) => showInTree(ctx, session, hit, intent))
  },
)

function OrphanedTree({ ctx, root }: { ctx: Page; root: string }): ReactElement {
  const { t } = useText()
  const [controller] = useState(() => new TreeController(root, (id) => openSession(ctx, id)))
  return (
    <Modal
      open
      title={t('orphan')}
      closeLabel={t('close')}
      backdropBlur={false}
      className="fathom-tree-orphan"
      onClose={() => orphanedTree.set(undefined)}
    >
      <TreeView controller={controller} />
    </Modal>
  )
}

function Tab({ ctx, view }: { ctx: Page; view: ViewProps }): ReactElement {
  const { sessionId, inputActions, useInput } = view
  const draft = useRef('')
  draft.current = useInput((input) => input.draft)
  const [controller] = useState(
    () =>
      new TreeController(sessionId, (id) => openSession(ctx, id), {
        insert(text) {
          // The composer of a conversation that was left accepts text, and drops it.
          if (!isOpen(sessionId)) return false
          const isTaken = appendToComposer(inputActions, text, draft.current)
          if (isTaken) selectChatTab()
          return isTaken
        },
        stop: () =>
          ctx.sessions.using(sessionId, { source: 'fathom' }, async ({ ready }) => {
            const { error } = await (await ready).session.cancel()
            if (error) throw new Error(error.message)
          }),
      }),
  )
  // The host's composer would send to the main conversation. It stays for approvals and questions.
  useLayoutEffect(
    () =>
      ctx.slots.register(
        {
          name: 'conversation.composer',
          select: (chat) => (chat.sessionId === sessionId && !chat.pendingInteraction ? {} : null),
        },
        () => null,
      ),
    [ctx, sessionId],
  )
  return <TreeView controller={controller} />
}

function FollowUp({ ctx, answer }: { ctx: Page; answer: AnswerProps & ChatProps }): ReactNode {
  const { t } = useText()
  const { sessionId: root, messageId: answerId, useChat } = answer
  const ending = useChat((chat) => endingOf(chat, answerId))
  if (ending !== undefined && !FINISHED.includes(ending)) return null
  return (
    <button
      type="button"
      className="fathom-action fathom-chat-action"
      // Keeps the selection, which becomes the passage to ask about.
      onMouseDown={(event) => event.preventDefault()}
      onClick={({ currentTarget }) =>
        openTreeView(ctx, {
          root,
          card: { answerId },
          ask: { quote: passageInChat(currentTarget) },
        })
      }
    >
      <IconFollowUp size={14} />
      {t('followUp')}
    </button>
  )
}
