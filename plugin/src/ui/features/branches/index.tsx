/** Branches in the page: the Tree View tab, and the action under each answer in Chat. */

import { Modal } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, useLayoutEffect, useRef, useState } from 'react'
import { appendToComposer } from '../../dsh/composer.ts'
import { isOpen, passageInChat } from '../../dsh/tabs.ts'
import type { AnswerProps, Context, ViewProps } from '../../dsh/types.ts'
import { feature } from '../../feature.ts'
import { provideLink, treeView } from '../../kit/links.ts'
import { useStore } from '../../kit/store.ts'
import { IconFollowUp } from './icons.tsx'
import { TreeController } from './state/controller.ts'
import { openTreeView, orphanedTree, showInTree } from './state/open-request.ts'
import { TreeView } from './TreeView.tsx'
import { useText, words } from './text.ts'

const ID = 'fathom-tree'

type Page = Context<'slots' | 'locale' | 'sessions'>

export const branches = feature(
  ['slots', 'locale', 'sessions', 'workspaces', 'uiWorkspace'],
  (ctx) => {
    const t = words.install(ctx)
    const tab = { name: 'conversation.view', id: ID, order: 20, label: () => t('title') }
    words.fill(ctx, tab, (props: ViewProps) => <Tab key={props.sessionId} ctx={ctx} view={props} />)
    words.fill(
      ctx,
      { name: 'conversation.chat.assistant-actions', id: ID, order: 20 },
      (answer: AnswerProps) => <FollowUp ctx={ctx} answer={answer} />,
    )
    words.fill(ctx, { name: 'shell.overlay', id: ID }, () => {
      const root = useStore(orphanedTree)
      return root && <OrphanedTree key={root} root={root} />
    })
    provideLink(ctx, treeView, (session, hit, intent) => showInTree(ctx, session, hit, intent))
  },
)

function OrphanedTree({ root }: { root: string }): ReactElement {
  const { t } = useText()
  const [controller] = useState(() => new TreeController(root))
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
  const { sessionId, inputActions, openView, useInput } = view
  const hasDraft = useRef(false)
  hasDraft.current = useInput(({ draft }) => draft !== '')
  const [controller] = useState(
    () =>
      new TreeController(sessionId, {
        insert(text) {
          // The composer of a conversation that was left accepts text, and drops it.
          if (!isOpen(sessionId)) return false
          const isTaken = appendToComposer(inputActions, text, hasDraft.current)
          if (isTaken) openView('chat', '')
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

function FollowUp({ ctx, answer }: { ctx: Page; answer: AnswerProps }): ReactElement {
  const { t } = useText()
  const { sessionId: root, messageId: answerId } = answer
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
