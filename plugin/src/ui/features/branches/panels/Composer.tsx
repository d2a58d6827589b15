/** Where a side question is typed. It takes the place, and the look, of the host's composer. */

import {
  IconCloseOutlineRegular,
  IconLoadingOutlineRegular,
  IconPaperclipOutlineRegular,
  IconShieldOutlineRegular,
} from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, useEffect, useLayoutEffect, useRef } from 'react'
import { claimDrops } from '../../../dsh/drops.ts'
import { sentence } from '../../../i18n/sentence.ts'
import { excerpt } from '../../../kit/excerpt.ts'
import { useStore } from '../../../kit/store.ts'
import { Attachments } from '../cards/Attachments.tsx'
import { IconButton } from '../commands/buttons.tsx'
import { COMMANDS } from '../commands/commands.ts'
import { isCancel, isSubmit } from '../commands/field-keys.ts'
import { IconArrowUp } from '../icons.tsx'
import type { TreeController } from '../state/controller.ts'
import { isSameModel, lineName } from '../state/models.ts'
import { idOf, type Node } from '../state/nodes.ts'
import { type Composition, isBlank } from '../state/unsent.ts'
import { useText } from '../text.ts'
import { ModelChoice, useModels, withoutSight } from './ModelChoice.tsx'

export function Composer({
  controller,
  composing,
}: {
  controller: TreeController
  composing: Composition
}): ReactElement {
  const { t } = useText()
  const { action, at, quote } = composing
  const { sending, uploads, lastError, deleting, comparing } = useStore(controller)
  const { unsent, asker } = controller
  useStore(unsent)
  const question = unsent.at(composing)
  const { text, attachments } = question
  const picker = useRef<HTMLInputElement>(null)
  const field = useRef<HTMLTextAreaElement>(null)
  const kind = action === 'edit' ? 'question' : 'answer'
  const node = useStore(controller.viewState).nodes.get(idOf(at, kind))
  const side = comparing && node && (lineName(node.line) ?? t('main'))
  const about = side || excerpt(node?.turn?.[kind] ?? '')
  const obstacle = action === 'continue' && node ? obstacleAfter(node) : undefined
  const usual = node?.turn?.model
  const chosen = question.models.slice(0, action === 'continue' ? 1 : undefined)
  const models = chosen.length > 0 ? chosen : usual ? [usual] : []
  const offered = useModels()
  // The engine would refuse it too, but only after the models before it had been asked.
  const blind = attachments.some(({ type }) => type === 'image') && withoutSight(offered, models)
  const problem = blind ? t('noImages', { model: blind.model }) : !deleting && lastError?.message
  const canSend = !sending && !obstacle && !blind && uploads === 0 && !isBlank(question)
  const losesCache = usual && chosen.some((model) => !isSameModel(model, usual))
  const note = obstacle ?? (chosen.length > 1 ? 'severalNote' : (`${action}Note` as const))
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
  useEffect(() => claimDrops((files) => void asker.attach(files)), [asker])

  const send = (): unknown => canSend && asker.send()
  return (
    <div className="fathom-composer-dock">
      <form
        className="fathom-composer"
        aria-label={t(action)}
        aria-busy={Boolean(sending)}
        onPaste={(event) => {
          const { files } = event.clipboardData
          // A spreadsheet puts a picture of the cells beside their text.
          if (files.length === 0 || event.clipboardData.getData('text/plain')) return
          event.preventDefault()
          void asker.attach([...files])
        }}
        onDragOver={(event) => event.dataTransfer.types.includes('Files') && event.preventDefault()}
        onSubmit={(event) => {
          event.preventDefault()
          send()
        }}
      >
        <header>
          <Icon size={14} />
          <b>{t(`${action}About`)}</b>
          <span>{[t('turn', { n: at.turn }), about].filter(Boolean).join(' · ')}</span>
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
        <Attachments
          attachments={attachments}
          showsImages
          onRemove={(at) => {
            unsent.change(composing, { attachments: attachments.toSpliced(at, 1) })
            field.current?.focus()
          }}
        />
        <textarea
          ref={field}
          rows={1}
          value={text}
          aria-label={t('question')}
          placeholder={t(`${action}Placeholder`)}
          onChange={({ target }) => unsent.change(composing, { text: target.value })}
          onKeyDown={(event) => {
            if (!event.shiftKey && isSubmit(event)) send()
            else if (isCancel(event)) controller.dismiss('composing')
          }}
        />
        {losesCache && <p className="fathom-composer-cache">{t('cacheLost')}</p>}
        <footer>
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              void asker.attach([...(target.files ?? [])])
              target.value = ''
              field.current?.focus()
            }}
          />
          <IconButton
            icon={IconPaperclipOutlineRegular}
            label={t('attach')}
            side="top"
            onClick={() => picker.current?.click()}
          />
          <ModelChoice
            offered={offered}
            models={models}
            takesSeveral={action !== 'continue'}
            onChange={(next) => {
              unsent.change(composing, { models: next })
              // The button that was pressed may be gone, and Enter should send.
              if (next.length !== models.length) field.current?.focus()
            }}
          />
          {problem ? (
            <span role="alert">{sentence(problem)}</span>
          ) : (
            <span>
              <IconShieldOutlineRegular size={14} />
              {uploads > 0 ? t('attaching') : t(note, { n: chosen.length })}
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
