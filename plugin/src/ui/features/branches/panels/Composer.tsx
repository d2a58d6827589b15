/** Where a side question is typed. It takes the place, and the look, of the host's composer. */

import {
  IconCloseOutlineRegular,
  IconLoadingOutlineRegular,
  IconShieldOutlineRegular,
} from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, useEffect, useLayoutEffect, useRef } from 'react'
import { sentence } from '../../../i18n/sentence.ts'
import { excerpt } from '../../../kit/excerpt.ts'
import { useStore } from '../../../kit/store.ts'
import { IconButton } from '../commands/buttons.tsx'
import { COMMANDS } from '../commands/commands.ts'
import { isCancel, isSubmit } from '../commands/field-keys.ts'
import { IconArrowUp } from '../icons.tsx'
import type { Composition, TreeController } from '../state/controller.ts'
import { idOf, type Node } from '../state/nodes.ts'
import { useText } from '../text.ts'

export function Composer({
  controller,
  composing,
}: {
  controller: TreeController
  composing: Composition
}): ReactElement {
  const { t } = useText()
  const { action, at, quote } = composing
  const { sending, lastError, deleting } = useStore(controller)
  const unsent = controller.textOf(composing)
  const text = useStore(unsent)
  const field = useRef<HTMLTextAreaElement>(null)
  const kind = action === 'edit' ? 'question' : 'answer'
  const node = useStore(controller.viewState).nodes.get(idOf(at, kind))
  const about = node?.turn?.[kind] ?? ''
  const obstacle = action === 'continue' && node ? obstacleAfter(node) : undefined
  const canSend = !sending && !obstacle && text.trim() !== ''
  const Icon = COMMANDS[action].icon

  // biome-ignore lint/correctness/useExhaustiveDependencies: the height follows the text.
  useLayoutEffect(() => {
    const style = field.current?.style
    style?.removeProperty('height')
    style?.setProperty('height', `${field.current?.scrollHeight}px`)
  }, [text])
  useEffect(() => {
    field.current?.focus()
    field.current?.setSelectionRange(Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER)
    // By then the canvas knows how much room this has left it.
    const frame = requestAnimationFrame(() => {
      const node = controller.viewState.node(idOf(composing.at, kind))
      if (node) controller.viewState.show(node)
    })
    return () => cancelAnimationFrame(frame)
  }, [controller, composing, kind])

  const send = (): unknown => canSend && controller.send()
  return (
    <div className="fathom-composer-dock">
      <form
        className="fathom-composer"
        aria-label={t(action)}
        aria-busy={Boolean(sending)}
        onSubmit={(event) => {
          event.preventDefault()
          send()
        }}
      >
        <header>
          <Icon size={14} />
          <b>{t(`${action}About`)}</b>
          <span>{[t('turn', { n: at.turn }), excerpt(about)].filter(Boolean).join(' · ')}</span>
          <IconButton
            icon={IconCloseOutlineRegular}
            label={t('cancel')}
            shortcut="Esc"
            side="top"
            onClick={() => controller.dismiss('composing')}
          />
        </header>
        {quote && (
          <div className="fathom-composer-quote">
            <blockquote className="fathom-quote">{quote}</blockquote>
            <IconButton
              icon={IconCloseOutlineRegular}
              label={t('removeQuote')}
              side="top"
              onClick={() => controller.update({ composing: { action, at } })}
            />
          </div>
        )}
        <textarea
          ref={field}
          rows={1}
          value={text}
          aria-label={t('question')}
          placeholder={t(`${action}Placeholder`)}
          onChange={({ target }) => unsent.set(target.value)}
          onKeyDown={(event) => {
            if (!event.shiftKey && isSubmit(event)) send()
            else if (isCancel(event)) controller.dismiss('composing')
          }}
        />
        <footer>
          {lastError && !deleting ? (
            <span role="alert">{sentence(lastError.message)}</span>
          ) : (
            <span>
              <IconShieldOutlineRegular size={14} />
              {t(obstacle ?? `${action}Note`)}
            </span>
          )}
          <button type="submit" aria-label={t('send')} disabled={!canSend}>
            {sending ? <IconLoadingOutlineRegular className="fathom-spin" /> : <IconArrowUp />}
          </button>
        </footer>
      </form>
    </div>
  )
}

/** The note that says why a branch cannot go on from this answer yet. */
function obstacleAfter({ line, turn, next }: Node): 'waitNote' | 'retryNote' | undefined {
  if (next || line.canContinue) return undefined
  if (turn?.status === 'running') return 'waitNote'
  return line.canRetry ? 'retryNote' : undefined
}
