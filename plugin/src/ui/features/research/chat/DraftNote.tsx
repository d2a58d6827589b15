/** Under a draft in a lead's conversation: it has no verdicts, and where the checked report is. */

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactNode } from 'react'
import type { ChatNode } from '../../../dsh/types.ts'
import { useHost } from '../host.ts'
import { useHistory } from '../state/live.ts'
import { useText } from '../text/index.ts'
import type { TurnProps } from './TurnCards.tsx'

/** The first line of a prompt that is answered with a draft. */
const DRAFT_STEP = /^Fathom step: (write|revise|synthesise|answer)\n/

export function DraftNote({ sessionId, turn, useChat }: TurnProps): ReactNode {
  const isDraft = useChat(({ locations, nodes }) =>
    locations.getTurn(turn.turn).some((key) => asksForDraft(nodes.get(key))),
  )
  return isDraft && <Note lead={sessionId} />
}

function asksForDraft(node: ChatNode | undefined): boolean {
  return DRAFT_STEP.test(node?.data.content?.[0]?.text ?? '')
}

function Note({ lead }: { lead: string }): ReactNode {
  const { t } = useText()
  const { openRun } = useHost()
  const card = useHistory({ lead, limit: 1 }).value?.runs[0]
  return (
    <div className="fathom-r fathom-r-tail fathom-r-row" role="note">
      <span className="fathom-r-hint">{t('draftNote')}</span>
      {card && card.reports.length > 0 && (
        <Button
          variant="outline"
          size="sm"
          onClick={() => openRun({ dir: card.dir, view: 'report' })}
        >
          {t('openReport')}
        </Button>
      )}
    </div>
  )
}
