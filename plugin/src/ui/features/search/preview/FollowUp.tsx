/** The preview's way to a branch. There is none if Tree View has not started. */

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactNode, useEffect, useRef } from 'react'
import { type Intent, treeView } from '../../../kit/links.ts'
import { useStore } from '../../../kit/store.ts'
import { useText } from '../text.ts'

interface Props {
  archived: boolean
  askToRestore: { intent: Intent } | undefined
  onClick(): void
}

export function FollowUp({ archived, askToRestore, onClick }: Props): ReactNode {
  const { t } = useText()
  const button = useRef<HTMLButtonElement>(null)
  useEffect(() => {
    if (askToRestore?.intent === 'followUp') button.current?.focus()
  }, [askToRestore])
  if (!useStore(treeView)) return null
  return (
    <Button
      ref={button}
      size="sm"
      variant="outline"
      aria-keyshortcuts="Shift+Enter"
      aria-describedby={archived ? 'fathom-restore-hint' : undefined}
      onClick={onClick}
    >
      {t(archived ? 'restoreToAsk' : 'followUp')}
    </Button>
  )
}
