/** A summary that is being written, or that waits for the user to place it. */

import {
  IconCloseOutlineRegular,
  IconListPenOutlineRegular,
  IconLoadingOutlineRegular,
  writeClipboard,
} from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactElement } from 'react'
import { excerpt } from '../../../kit/excerpt.ts'
import { useStore } from '../../../kit/store.ts'
import { RetryNote } from '../cards/RetryNote.tsx'
import { IconButton } from '../commands/buttons.tsx'
import type { TreeController } from '../state/controller.ts'
import { useText } from '../text.ts'

export function ConclusionBar({ controller }: { controller: TreeController }): ReactElement {
  const { t } = useText()
  const { conclusion, unsent } = controller
  const { writing, retry } = useStore(conclusion)
  const { summaries } = useStore(unsent)
  const { ready } = useStore(controller)
  const then = (act: () => void) => (): void => {
    controller.canvas?.focus()
    act()
  }
  const button = (label: string, act: () => void): ReactElement => (
    <button type="button" className="fathom-action" onClick={then(act)}>
      {label}
    </button>
  )
  return (
    <section className="fathom-tree-conclusion" aria-label={t('bringBack')} aria-live="polite">
      {writing && (
        <p>
          <IconLoadingOutlineRegular size={14} className="fathom-spin" />
          <span>
            {t('summarizing')} {retry && <RetryNote retry={retry} />}
          </span>
          {button(t('stop'), () => conclusion.stop())}
        </p>
      )}
      {Object.entries(ready ? summaries : {}).map(([session, text]) => (
        <p key={session}>
          <IconListPenOutlineRegular size={14} />
          <span title={text}>
            {t('summary', {
              label: controller.viewState.node(session)?.line.label ?? t('branch'),
              text: excerpt(text),
            })}
          </span>
          {button(t('insert'), () => controller.insertSummary(session))}
          {button(t('copy'), () => writeClipboard(text))}
          <IconButton
            icon={IconCloseOutlineRegular}
            label={t('discard')}
            onClick={then(() => unsent.keepSummary(session, undefined))}
          />
        </p>
      ))}
    </section>
  )
}
