/** Things that the user should know, and failures with what to do about them. */

import {
  Button,
  IconInfoOutlineRegular,
  IconWarningOutlineRegular,
  StateDot,
} from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactElement, ReactNode } from 'react'
import { sentence } from '../../../i18n/sentence.ts'
import type { Reply } from '../state/client.ts'
import { useText } from '../text/index.ts'

export function Banner(props: {
  tone: 'info' | 'warning' | 'error'
  title?: string
  action?: ReactNode
  children?: ReactNode
}): ReactElement {
  const { tone, title, action, children } = props
  const Icon = tone === 'info' ? IconInfoOutlineRegular : IconWarningOutlineRegular
  return (
    <div className="fathom-r-banner" data-tone={tone} role={tone === 'error' ? 'alert' : 'status'}>
      <Icon size={14} />
      <div>
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {action}
    </div>
  )
}

/** What could not be done, and why. */
export function Problem(props: { title: string; error?: Error; retry?(): void }): ReactNode {
  const { title, error, retry } = props
  const { t } = useText()
  if (!error) return null
  const action = retry && (
    <Button variant="outline" size="sm" onClick={retry}>
      {t('retry')}
    </Button>
  )
  return (
    <Banner tone="error" title={title} action={action}>
      <p>{sentence(error.message)}</p>
    </Banner>
  )
}

/** What stands in for a reply that has not come, or has failed. */
export function Pending({ reply, title }: { reply: Reply<unknown>; title: string }): ReactElement {
  const { t } = useText()
  return reply.error ? (
    <Problem title={title} error={reply.error} retry={reply.retry} />
  ) : (
    <div className="fathom-r-loading" role="status" aria-label={t('loading')}>
      <StateDot state="ongoing" size={18} />
    </div>
  )
}
