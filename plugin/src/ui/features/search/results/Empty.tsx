/** What stands in place of results: why there are none, and what to try. */

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactElement, ReactNode } from 'react'
import { type Notice, noticeText } from '../../../../shared/notices.ts'
import { ApiError, useList } from '../../../kit/api.ts'
import { focusQuery } from '../QueryInput.tsx'
import { type Filters, NO_FILTERS, narrows } from '../state/filters.ts'
import type { SearchModel, SearchState } from '../state/model.ts'
import { useText } from '../text.ts'

export function Empty({ model, state }: { model: SearchModel; state: SearchState }): ReactNode {
  const { t } = useText()
  const { found, error, filters } = state
  if (error) return <Failure error={error} onRetry={() => model.search()} />
  if (!found) return null

  const hasQuery = found.query.trim() !== ''
  if (found.reply.indexing) return <Message title={t('nothingYet')} />
  if (!hasQuery && !narrows(filters))
    return <Message title={t('noHistory')} hint={t('noHistoryHint')} />
  const provideLink = (label: string, change: Partial<Filters>): ReactElement => (
    <Action label={label} onClick={() => model.setFilters(change)} />
  )
  return (
    <Message title={t('nothing')} hint={hasQuery ? t('nothingHint') : undefined}>
      {narrows(filters) && provideLink(t('clearFilters'), NO_FILTERS)}
      {hasQuery && !filters.tools && provideLink(t('includeTools'), { tools: true })}
    </Message>
  )
}

function Failure({ error, onRetry }: { error: Error; onRetry(): void }): ReactElement {
  const { t, language } = useText()
  const aboutEngine = useList<Notice>('notices', error).find(({ kind }) =>
    kind.startsWith('engine'),
  )
  const code = error instanceof ApiError ? error.code : 'unreachable'
  const isInput = code === 'QUERY_TOO_LONG' || code === 'BAD_DATE'
  let hint = aboutEngine ? noticeText(aboutEngine, language) : error.message
  if (isInput || code === 'unreachable') hint = t(code)
  return (
    <Message title={t('failed')} hint={hint} role="alert">
      {!isInput && <Action label={t('retry')} onClick={onRetry} />}
    </Message>
  )
}

/** A button that goes away when it has worked, and so hands the focus back to the query. */
function Action({ label, onClick }: { label: string; onClick(): void }): ReactElement {
  const act = (): void => {
    onClick()
    focusQuery()
  }
  return (
    <Button variant="outline" size="sm" onClick={act}>
      {label}
    </Button>
  )
}

function Message(props: {
  title: string
  hint?: string
  role?: 'alert'
  children?: ReactNode
}): ReactElement {
  return (
    <div className="fathom-empty" role={props.role}>
      <strong>{props.title}</strong>
      {props.hint && <p>{props.hint}</p>}
      <div>{props.children}</div>
    </div>
  )
}
