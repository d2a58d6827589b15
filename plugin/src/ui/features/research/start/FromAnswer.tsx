/** The answer that a deep search starts from, above the form. */

import {
  IconCloseOutlineRegular,
  IconNewChatOutlineRegular,
} from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactNode, useEffect, useRef } from 'react'
import { afterQuote, excerpt } from '../../../kit/excerpt.ts'
import type { Exchange } from '../../../kit/links.ts'
import { useStore } from '../../../kit/store.ts'
import { draft } from '../state/draft.ts'
import { goTo } from '../state/route.ts'
import { useText } from '../text/index.ts'

/** Only a form that the user was just sent to takes the focus. */
let isAwaited = false

/** Puts an answer on the form. Its question becomes the topic, unless the user has typed one. */
export function startFrom({ question, answer, ...place }: Exchange): void {
  const { topic, from: before } = draft.getSnapshot()
  const from = {
    ...place,
    question: afterQuote(question)
      .trim()
      .replace(/(?<=^.{300}).+/su, '…'),
    answer: excerpt(answer),
  }
  const isUsers = topic.trim() !== '' && topic !== before?.question
  isAwaited = true
  draft.update({ from, topic: isUsers ? topic : from.question })
  goTo(undefined, 'deep')
}

export function FromAnswer(): ReactNode {
  const { t } = useText()
  const { from } = useStore(draft)
  const box = useRef<HTMLElement>(null)
  const focusTopic = (): void => {
    const topic = box.current?.parentElement?.querySelector('textarea')
    topic?.focus()
    topic?.setSelectionRange(topic.value.length, topic.value.length)
  }
  useEffect(() => {
    // The right sidebar may show the same form.
    if (!isAwaited || !box.current?.closest('[data-full=true]')) return
    isAwaited = false
    focusTopic()
  })

  if (!from) return null
  return (
    <section ref={box} className="fathom-r-from" aria-label={t('from')}>
      <header>
        <IconNewChatOutlineRegular size={14} />
        <b>{t('from')}</b>
        <span>{[t('from.turn', { n: from.turn }), from.question].filter(Boolean).join(' · ')}</span>
        <button
          type="button"
          aria-label={t('from.remove')}
          title={t('from.remove')}
          onClick={() => {
            focusTopic()
            draft.update({ from: undefined })
          }}
        >
          <IconCloseOutlineRegular size={14} />
        </button>
      </header>
      <blockquote>{from.answer}</blockquote>
      <p>{t('from.hint')}</p>
    </section>
  )
}
