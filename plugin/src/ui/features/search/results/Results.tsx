/**
 * The list of hits, grouped by conversation.
 *
 * The focus stays in the query field, which names the selected row as its active descendant.
 */

import { type ReactElement, useEffect, useRef } from 'react'
import type { Found, SearchModel } from '../state/model.ts'
import type { Choice } from '../state/rows.ts'
import { useText } from '../text.ts'
import { useFold } from './fold.ts'
import { Group, optionId } from './Group.tsx'

export const LIST_ID = 'fathom-results'

/** How near the end of the list, in pixels, scrolling fetches more. */
const NEAR_END = 300

interface Props {
  model: SearchModel
  found: Found
  selected: Choice
  archived: string[]
  isTyping: boolean
  onChoose(choice: Choice): void
}

export function Results(props: Props): ReactElement {
  const { model, found, selected, archived, isTyping, onChoose } = props
  const { t } = useText()
  const list = useRef<HTMLDivElement>(null)
  const isScrolled = useRef(false)
  const isRecent = found.query.trim() === ''
  const recent = found.reply.research.length > 0 ? 'recentResearch' : 'recent'
  const isFirst = selected === found.groups[0]?.[0]
  const id = optionId(selected)
  const { drawn, restPx } = useFold(list, found.groups, isTyping)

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
      aria-label={t(isRecent ? recent : 'results')}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        isScrolled.current = scrollTop > 0
        if (isScrolled.current) model.endTyping()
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
          {t(recent)}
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
          areAllPartial={found.reply.partial}
        />
      ))}
      {restPx > 0 && <div className="fathom-rest" style={{ height: restPx }} />}
    </div>
  )
}
