/** The action under each answer in Chat that takes it to the Deep search form. */

import { IconGlobeOutlineRegular } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactElement } from 'react'
import { exchangeOf } from '../../../dsh/locate.ts'
import type { AnswerProps, Context } from '../../../dsh/types.ts'
import { deepSearch } from '../../../kit/links.ts'
import { useText } from '../text/index.ts'

interface Props extends AnswerProps {
  ctx: Context<'sessions' | 'uiConversation'>
}

export function ResearchThis({ ctx, sessionId, messageId }: Props): ReactElement {
  const { t } = useText()
  const open = (): Promise<void> =>
    ctx.sessions.using(sessionId, { source: 'fathom' }, async ({ ready }) => {
      const chat = ctx.uiConversation
        .binding(await ready)
        .target('chat')
        .getSnapshot()
      const exchange = chat && exchangeOf(chat, messageId)
      if (exchange) deepSearch.getSnapshot()?.({ sessionId, ...exchange })
    })
  return (
    <button type="button" className="fathom-action fathom-chat-action" onClick={open}>
      <IconGlobeOutlineRegular size={14} />
      {t('researchThis')}
    </button>
  )
}
