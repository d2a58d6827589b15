/** One node on the canvas, with the dot that opens its branches. */

import { memo, type ReactElement, useLayoutEffect, useRef, useState } from 'react'
import { excerpt } from '../../../kit/excerpt.ts'
import { findWords, scrollSideways } from '../../../kit/highlight.ts'
import { useStore } from '../../../kit/store.ts'
import type { Detail } from '../canvas/viewport.ts'
import { CommandMenu, type NodeProps } from '../commands/buttons.tsx'
import { run } from '../commands/commands.ts'
import { foldedBy, isBranchHead, type Node, textsOf } from '../state/nodes.ts'
import { useText } from '../text.ts'
import { AnswerActions, AnswerFacts, AnswerText, Ending, Silence, useDraft } from './Answer.tsx'
import { Attachments } from './Attachments.tsx'
import { Capsule, Dot } from './Capsule.tsx'

/** More than fills a card. The rest is drawn only when a search may have found something in it. */
const CARD_CHARS = 1500
/** The height of the fade over the end of a text that is cut, as cards.css sets it. */
const FADE_PX = 56

interface Props extends NodeProps {
  column: number
  x: number
  y: number
  /** Given to an outline. A full card takes the height of its content. */
  height: number | undefined
  detail: Detail
  isOpen: boolean
  isSelected: boolean
  isDimmed: boolean
}

export const Card = memo((props: Props): ReactElement => {
  const { controller, node, column, x, y, height, detail, isOpen, isSelected, isDimmed } = props
  const { t } = useText()
  const { id, kind, line, turn } = node
  const text = kind === 'head' ? (line.from ? line.label : t('main')) : (turn?.[kind] ?? '')
  const inner = { controller, node, tabIndex: isSelected ? 0 : -1 }
  const content = (): ReactElement | false => {
    if (detail === 'block') return false
    if (kind === 'head') return <Capsule {...inner} isOpen={isOpen} />
    if (detail === 'outline') return <p className="fathom-card-outline">{excerpt(text)}</p>
    return kind === 'question' ? <Question {...inner} /> : <Answer {...inner} />
  }
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the canvas handles the keys.
    // biome-ignore lint/a11y/useFocusableInteractive: the focus stays on the canvas.
    <div
      id={`fathom-node-${id}`}
      className="fathom-card"
      style={{ left: x, top: y, height }}
      role="treeitem"
      aria-level={column + 1}
      aria-label={`${t(kind === 'head' ? 'branch' : kind)}: ${excerpt(text)}`}
      aria-selected={isSelected}
      aria-expanded={foldedBy(node).length > 0 ? isOpen : undefined}
      data-node={id}
      data-kind={kind === 'head' && !line.from ? 'root' : kind}
      data-status={kind === 'answer' ? turn?.status : undefined}
      data-dimmed={isDimmed || undefined}
      data-measured={(detail === 'full' && kind !== 'head') || undefined}
      onClick={({ target }) =>
        (target as Element).closest('button') ?? controller.viewState.select(node)
      }
      onDoubleClick={() => detail !== 'full' && controller.viewState.centre(node, 1)}
    >
      {content()}
      {node.branches.length > 0 && !isBranchHead(node) && detail !== 'block' && (
        <Dot {...inner} isOpen={isOpen} />
      )}
    </div>
  )
})

const Question = memo((props: NodeProps): ReactElement => {
  const { question = '', attachments } = props.node.turn ?? {}
  const draw = (text: string): ReactElement => (
    <>
      <Attachments attachments={attachments} />
      <QuestionText text={text} />
    </>
  )
  return (
    <>
      <Clipped {...props} text={question} whole={question} draw={draw} />
      <div className="fathom-card-corner">
        <CommandMenu {...props} />
      </div>
    </>
  )
})

/** As it was typed, below the passage that it asks about. */
export function QuestionText({ text }: { text: string }): ReactElement {
  const [quoted = ''] = /^(?:>.*\n)+\n(?=[^\n])/.exec(text) ?? []
  return (
    <>
      {quoted && (
        <blockquote className="fathom-plain fathom-quote">
          {quoted.replace(/^> ?/gm, '').trim()}
        </blockquote>
      )}
      <div className="fathom-plain">{text.slice(quoted.length)}</div>
    </>
  )
}

const Answer = memo((props: NodeProps): ReactElement => {
  const { controller, node } = props
  const draft = useDraft(controller, node)
  const answer = draft?.text || (node.turn?.answer ?? '')
  const whole = draft?.text || textsOf(node.turn).join('\n\n')
  const draw = (text: string): ReactElement => (
    <>
      <AnswerText text={text} streaming={isBeingWritten(node)} />
      <Silence node={node} draft={draft} />
    </>
  )
  return (
    <>
      <AnswerFacts node={node} />
      <Clipped {...props} text={answer} whole={whole} draw={draw} />
      <Ending node={node} />
      <AnswerActions {...props} />
    </>
  )
})

interface ClippedProps extends NodeProps {
  text: string
  /** With what came before `text` in the turn. */
  whole: string
  draw(text: string): ReactElement
}

/** The start of a text; its end while it is written; or the place that a search has found. */
function Clipped({ controller, node, tabIndex, text, whole, draw }: ClippedProps): ReactElement {
  const { t, language } = useText()
  const { marks } = useStore(controller)
  const box = useRef<HTMLDivElement>(null)
  const [isCut, setCut] = useState(false)
  const isRunning = isBeingWritten(node)
  const isFound = tabIndex === 0 && marks.length > 0
  const shown = isFound ? whole : isRunning ? text : text.slice(0, CARD_CHARS)

  // biome-ignore lint/correctness/useExhaustiveDependencies: `shown` is what is measured.
  useLayoutEffect(() => {
    const element = box.current
    if (!element) return
    if (isRunning || element.scrollTop > 0) element.scrollTop = isRunning ? element.scrollHeight : 0
    const [word] = isFound && !isRunning ? findWords(element, marks) : []
    const { scrollHeight, clientHeight } = element
    if (word) {
      scrollSideways(word, element)
      const { top, height } = element.getBoundingClientRect()
      const bottom = ((word.getBoundingClientRect().bottom - top) / height) * clientHeight
      if (bottom > clientHeight - FADE_PX) element.scrollTop = bottom - clientHeight / 2
    }
    // At the end of the text the fade would hide only the last lines, where the word may be.
    const hasMore = !isRunning && scrollHeight - element.scrollTop > clientHeight + 1
    // A formula may stick out below a text that fits.
    setCut(hasMore && clientHeight >= Number.parseInt(getComputedStyle(element).maxHeight, 10))
  }, [shown, isRunning, isFound, marks])

  return (
    <div className="fathom-card-body" data-cut={isCut || undefined}>
      <div ref={box} className="fathom-card-text" data-quotable={node.id}>
        {draw(shown)}
      </div>
      {(isCut || (shown !== whole && !isRunning)) && (
        <button
          type="button"
          className="fathom-card-rest"
          tabIndex={-1}
          onClick={() => run('read', controller, node, language)}
        >
          {t('showAll')}
        </button>
      )}
    </div>
  )
}

function isBeingWritten({ kind, turn }: Node): boolean {
  return kind === 'answer' && turn?.status === 'running'
}
