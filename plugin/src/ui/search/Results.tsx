/**
 * The list of hits, grouped by conversation.
 *
 * The focus stays in the query field, which names the selected row as its active descendant.
 */

import { Tag } from '@deepseek-ai/dsh-client-ui-primitives'
import { memo, type ReactElement, type ReactNode, useEffect, useRef } from 'react'
import { shortDate } from '../dates.ts'
import { type Choice, conversationOf } from './choice.ts'
import { useFold } from './fold.ts'
import { placeOf, roleKey } from './format.ts'
import { marked, snippetOf } from './marked.tsx'
import type { Found, SearchModel } from './model.ts'
import './results.css'
import { useText } from './text.ts'

export const LIST_ID = 'fathom-results'

/** How near the end of the list, in pixels, scrolling fetches more. */
const NEAR_END = 300

interface Props {
  model: SearchModel
  found: Found
  selected: Choice
  archived: string[]
  onChoose(choice: Choice): void
}

export function optionId({ key }: Choice): string {
  return `fathom-hit-${encodeURIComponent(key)}`
}

export function Results({ model, found, selected, archived, onChoose }: Props): ReactElement {
  const { t } = useText()
  const list = useRef<HTMLDivElement>(null)
  const isScrolled = useRef(false)
  const isRecent = found.query.trim() === ''
  const isFirst = selected === found.groups[0]?.[0]
  const id = optionId(selected)
  const { drawn, restPx, drawAll } = useFold(list, found, !isFirst)

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new query starts at the top again.
  useEffect(() => {
    // Scrolling forces a layout, which a keystroke that leaves the list at its top can do without.
    if (!isFirst) document.getElementById(id)?.scrollIntoView({ block: 'nearest' })
    else if (isScrolled.current) list.current?.scrollTo({ top: 0 })
  }, [id, isFirst, found.query])

  const choiceAt = (target: EventTarget): Choice | undefined => {
    const group = (target as Element).closest('[role=group]')
    const row =
      (target as Element).closest('[role=option]') ?? group?.querySelector('[role=option]')
    return found.groups.flat().find((choice) => optionId(choice) === row?.id)
  }

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the query field handles the keys.
    <div
      ref={list}
      id={LIST_ID}
      className="fathom-results"
      role="listbox"
      tabIndex={-1}
      aria-label={t(isRecent ? 'recent' : 'results')}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        isScrolled.current = scrollTop > 0
        if (isScrolled.current) drawAll()
        if (scrollHeight - scrollTop - clientHeight < NEAR_END) model.showMore()
      }}
      onMouseDown={(event) => event.preventDefault()}
      onClick={({ target }) => {
        // The first click shows the preview, and one on the selected row opens it.
        const choice = choiceAt(target)
        if (choice === selected || choice?.unlisted) onChoose(choice)
        else model.select(choice)
      }}
    >
      {isRecent && (
        <div className="fathom-list-label" aria-hidden>
          {t('recent')}
        </div>
      )}
      {drawn.map((choices, position) => (
        <Group
          // biome-ignore lint/suspicious/noArrayIndexKey: rewriting rows is faster than moving them.
          key={position}
          choices={choices}
          selected={choices.includes(selected) ? selected : undefined}
          archived={archived}
          isRecent={isRecent}
        />
      ))}
      {restPx > 0 && <div className="fathom-rest" style={{ height: restPx }} />}
    </div>
  )
}

interface GroupProps {
  choices: Choice[]
  selected: Choice | undefined
  archived: string[]
  isRecent: boolean
}

const Group = memo(({ choices, selected, archived, isRecent }: GroupProps): ReactNode => {
  const { t, language } = useText()
  const [first] = choices
  if (!first) return null
  const { session } = first
  const title = session.title ?? t('untitled')
  const place = placeOf(session)
  const isArchived = archived.includes(conversationOf(session))
  const date = shortDate(
    isRecent ? session.updatedAt : (first.hit?.time ?? session.updatedAt),
    language,
  )
  const textOf = ({ hit, unlisted }: Choice): ReactNode => {
    if (unlisted) return t(unlisted === 1 ? 'unlistedOne' : 'unlisted', { n: unlisted })
    if (!hit) return t('noMessages')
    if (!hit.byMeaning) return snippetOf(hit)
    return (
      <>
        <span className="fathom-similar" title={t('byMeaningHint')}>
          {t('byMeaning')}
        </span>{' '}
        {snippetOf(hit)}
      </>
    )
  }
  const branch = session.branch && (session.branch.name ?? t('branch'))
  const about = [title, branch, isArchived && t('archived'), place, date].filter(Boolean)
  return (
    // biome-ignore lint/a11y/useSemanticElements: a listbox cannot hold a fieldset.
    <div className="fathom-group" role="group" aria-label={about.join(', ')} data-recent={isRecent}>
      <div className="fathom-heading" aria-hidden>
        <span className="fathom-title">{marked(title, session.titleHighlights)}</span>
        {branch && (
          <Tag>
            <span className="fathom-branch">{branch}</span>
          </Tag>
        )}
        {isArchived && <Tag>{t('archived')}</Tag>}
        <span className="fathom-workspace">{place}</span>
        <span className="fathom-date">{date}</span>
      </div>
      {choices.map((choice, position) => (
        // biome-ignore lint/a11y/useFocusableInteractive: the focus stays in the query field.
        <div
          // biome-ignore lint/suspicious/noArrayIndexKey: as for the groups.
          key={position}
          id={optionId(choice)}
          className="fathom-hit"
          role="option"
          data-more={Boolean(choice.unlisted)}
          aria-selected={choice === selected}
        >
          <span className="fathom-role">
            {choice.hit && !choice.unlisted && t(roleKey(choice.hit.role))}
          </span>{' '}
          <span className="fathom-snippet">{textOf(choice)}</span>
        </div>
      ))}
    </div>
  )
})
