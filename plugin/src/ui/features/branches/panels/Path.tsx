/** Some nodes of one path, as a plain conversation that scrolls. */

import { memo, type ReactElement, useEffect, useLayoutEffect, useRef, useState } from 'react'
import { findWords, scrollSideways } from '../../../kit/highlight.ts'
import { useStore } from '../../../kit/store.ts'
import { AnswerActions, AnswerFacts, Ending } from '../cards/Answer.tsx'
import { Attachments } from '../cards/Attachments.tsx'
import { QuestionText } from '../cards/Card.tsx'
import type { NodeProps } from '../commands/buttons.tsx'
import { IconFollowUp } from '../icons.tsx'
import type { TreeController } from '../state/controller.ts'
import { type Node, textsOf } from '../state/nodes.ts'
import { useText } from '../text.ts'
import { Steps } from './Steps.tsx'

/** A reader so near the end stays at the end while an answer is written. */
const AT_END_PX = 48
const TOP_GAP_PX = 16

export function Path({
  controller,
  path,
}: {
  controller: TreeController
  path: Node[]
}): ReactElement {
  const { selected } = useStore(controller.viewState)
  const { marks } = useStore(controller)
  const scroller = useRef<HTMLDivElement>(null)
  const isAtEnd = useRef(false)
  const lastTop = useRef(0)
  const selectedId = selected?.id ?? ''
  const selectedAt = path.findIndex(({ id }) => id === selectedId)
  const isWriting = path.at(-1)?.turn?.status === 'running'

  useEffect(() => {
    const isBusy = document.activeElement?.closest(
      'input, textarea, select, .fathom-reader-scroller',
    )
    if (!isBusy) scroller.current?.focus()
  }, [])
  useLayoutEffect(() => {
    const box = scroller.current
    const item = box?.querySelector(`[data-item="${CSS.escape(selectedId)}"]`)
    // An item that the user has just acted on needs no scrolling.
    if (!box || !item || item.contains(document.activeElement)) return
    const align = (): void => bringIntoView(box, item, marks)
    align()
    isAtEnd.current = false
    if (controller.viewState.node(selectedId)?.turn?.status === 'running') {
      isAtEnd.current = marks.length === 0
      if (isAtEnd.current) box.scrollTo(0, box.scrollHeight)
      return
    }
    // What is above it changes its height as it is drawn, so it is held until the user takes over.
    const [sizes, held] = [new ResizeObserver(align), new AbortController()]
    for (const part of box.children) sizes.observe(part)
    held.signal.addEventListener('abort', () => sizes.disconnect())
    for (const type of ['wheel', 'pointerdown', 'keydown']) {
      box.addEventListener(type, () => held.abort(), { signal: held.signal, passive: true })
    }
    return () => held.abort()
  }, [controller, selectedId, marks])
  useEffect(() => {
    const box = scroller.current
    if (!box?.firstElementChild || !isWriting) return
    isAtEnd.current ||= isNearEnd(box)
    const follow = (): unknown => isAtEnd.current && box.scrollTo(0, box.scrollHeight)
    const sizes = new ResizeObserver(follow)
    sizes.observe(box.firstElementChild)
    return () => {
      sizes.disconnect()
      follow()
    }
  }, [isWriting])

  return (
    <div
      ref={scroller}
      className="fathom-reader-scroller"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: so that it can be scrolled by keyboard.
      tabIndex={0}
      onScroll={({ currentTarget: box }) => {
        // The answer may have grown since the scroll, so only one that goes up leaves the end.
        isAtEnd.current = isNearEnd(box) || (isAtEnd.current && box.scrollTop >= lastTop.current)
        lastTop.current = box.scrollTop
      }}
    >
      <div>
        {path.map((node, at) => (
          <Item
            key={node.id}
            controller={controller}
            node={node}
            isNear={Math.abs(at - selectedAt) < 5}
          />
        ))}
      </div>
    </div>
  )
}

function isNearEnd({ scrollHeight, scrollTop, clientHeight }: Element): boolean {
  return scrollHeight - scrollTop - clientHeight < AT_END_PX
}

/** Shows a word that was found, or else the item below as much of its question as leaves it room. */
function bringIntoView(box: Element, item: Element, marks: string[]): void {
  const topOf = (it: Element | Range): number =>
    it.getBoundingClientRect().top - box.getBoundingClientRect().top
  const [word] = findWords(item, marks)
  if (word) scrollSideways(word, item)
  const question = item.matches('[data-kind=answer]') && item.previousElementSibling
  box.scrollTop += word
    ? topOf(word) - box.clientHeight / 3
    : Math.max(topOf(question || item) - TOP_GAP_PX, topOf(item) - box.clientHeight / 2)
}

const Item = memo(({ controller, node, isNear }: NodeProps & { isNear: boolean }): ReactElement => {
  const { t } = useText()
  const { id, kind, line, turn } = node
  return (
    <article data-item={id} data-kind={kind}>
      {kind === 'head' && line.from && (
        <p className="fathom-reader-fork">
          <IconFollowUp size={14} />
          <span>{line.name ?? t('branch')}</span>
        </p>
      )}
      {kind === 'question' && (
        <div className="fathom-reader-question" data-quotable={id}>
          <Attachments attachments={turn?.attachments} showsImages />
          <QuestionText text={turn?.question ?? ''} />
        </div>
      )}
      {kind === 'answer' && <Answer controller={controller} node={node} isNear={isNear} />}
    </article>
  )
})

/** Plain text until it comes near the screen, as a long path's Markdown takes seconds to draw. */
function Answer({ controller, node, isNear }: NodeProps & { isNear: boolean }): ReactElement {
  const placeholder = useRef<HTMLDivElement>(null)
  const [isDrawn, setDrawn] = useState(isNear)
  if (isNear && !isDrawn) setDrawn(true)
  useEffect(() => {
    const element = placeholder.current
    if (!element) return
    const near = new IntersectionObserver(
      (entries) => entries.some(({ isIntersecting }) => isIntersecting) && setDrawn(true),
      { root: element.closest('.fathom-reader-scroller'), rootMargin: '100% 0px' },
    )
    near.observe(element)
    return () => near.disconnect()
  }, [])

  if (!isDrawn) {
    return (
      <div ref={placeholder} className="fathom-plain">
        {textsOf(node.turn).join('\n\n')}
      </div>
    )
  }
  return (
    <>
      <AnswerFacts node={node} inFull />
      <Steps controller={controller} node={node} />
      <Ending node={node} />
      <AnswerActions controller={controller} node={node} />
    </>
  )
}
