/** One path from the root to the end of a line, as a plain conversation. */

import {
  IconCloseOutlineRegular,
  IconDownloadOutlineRegular,
} from '@deepseek-ai/dsh-client-ui-primitives'
import {
  memo,
  type ReactElement,
  type ReactNode,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
} from 'react'
import { findWords } from '../../../kit/highlight.ts'
import { useStore } from '../../../kit/store.ts'
import { AnswerActions, AnswerFacts, AnswerText, Ending, useAnswer } from '../cards/Answer.tsx'
import { QuestionText } from '../cards/Card.tsx'
import { IconButton, type NodeProps } from '../commands/buttons.tsx'
import { IconFollowUp } from '../icons.tsx'
import type { TreeController } from '../state/controller.ts'
import { lastOf, pathTo } from '../state/nodes.ts'
import { count, useText } from '../text.ts'

/** A reader so near the end stays at the end while an answer is written. */
const AT_END_PX = 48

interface Props {
  controller: TreeController
  /** The line at whose end the path ends. */
  session: string
  children: ReactNode
}

export function Reader({ controller, session, children }: Props): ReactNode {
  const { t, language } = useText()
  const { nodes, selected } = useStore(controller.viewState)
  const { marks } = useStore(controller)
  const scroller = useRef<HTMLDivElement>(null)
  const isAtEnd = useRef(false)
  const head = nodes.get(session)
  const path = head ? pathTo(lastOf(head)) : []
  const selectedId = selected?.id ?? ''
  const selectedAt = path.findIndex(({ id }) => id === selectedId)
  const isWriting = path.at(-1)?.turn?.status === 'running'

  useEffect(() => {
    if (!document.activeElement?.closest('input, textarea')) scroller.current?.focus()
  }, [])
  useLayoutEffect(() => {
    const box = scroller.current
    const item = box?.querySelector(`[data-item="${CSS.escape(selectedId)}"]`)
    // An item that the user has just acted on needs no scrolling.
    if (!box || !item || item.contains(document.activeElement)) return
    const question = item.matches('[data-kind=answer]') ? item.previousElementSibling : null
    const [word] = findWords(item, marks)
    const top = (word ?? question ?? item).getBoundingClientRect().top
    box.scrollTop += top - box.getBoundingClientRect().top - (word ? box.clientHeight / 3 : 16)
  }, [selectedId, marks])
  useEffect(() => {
    const box = scroller.current
    if (!box?.firstElementChild || !isWriting) return
    isAtEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < AT_END_PX
    const sizes = new ResizeObserver(() => isAtEnd.current && box.scrollTo(0, box.scrollHeight))
    sizes.observe(box.firstElementChild)
    return () => sizes.disconnect()
  }, [isWriting])

  if (!head) return null
  const { line } = head
  return (
    <section className="fathom-reader" aria-label={t('read')}>
      <header>
        <h3>{line.from ? line.label : t('main')}</h3>
        <span>{count(t, 'messages', path.filter(({ kind }) => kind !== 'head').length)}</span>
        <IconButton
          icon={IconDownloadOutlineRegular}
          label={t('exportPath')}
          onClick={() => controller.export(language, head)}
        />
        <IconButton
          icon={IconCloseOutlineRegular}
          label={t('close')}
          shortcut="Esc"
          onClick={() => controller.dismiss('reading')}
        />
      </header>
      <div
        ref={scroller}
        className="fathom-reader-scroller"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: so that it can be scrolled by keyboard.
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          isAtEnd.current = scrollHeight - scrollTop - clientHeight < AT_END_PX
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
      {children}
    </section>
  )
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
          <QuestionText text={turn?.question ?? ''} />
        </div>
      )}
      {kind === 'answer' && <Answer controller={controller} node={node} isNear={isNear} />}
    </article>
  )
})

/** Plain text until it comes near the screen, as a long path's Markdown takes seconds to draw. */
function Answer({ controller, node, isNear }: NodeProps & { isNear: boolean }): ReactElement {
  const text = useAnswer(controller, node)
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
        {text}
      </div>
    )
  }
  return (
    <>
      <AnswerFacts node={node} />
      <div data-quotable={node.id}>
        <AnswerText node={node} text={text} />
      </div>
      <Ending node={node} />
      <AnswerActions controller={controller} node={node} />
    </>
  )
}
