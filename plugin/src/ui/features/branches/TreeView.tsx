/** Tree View's frame: the toolbar, the canvas, and beside or below it the reader and the composer. */

import {
  Button,
  IconCloseOutlineRegular,
  IconLoadingOutlineRegular,
  IconWarningOutlineRegular,
} from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, type ReactNode, useEffect, useRef } from 'react'
import { COMPOSER_OVERLAY } from '../../dsh/composer.ts'
import { disconnected } from '../../kit/events.ts'
import { highlight } from '../../kit/highlight.ts'
import { useStore } from '../../kit/store.ts'
import { Canvas } from './canvas/Canvas.tsx'
import { Passage } from './commands/AskAboutSelection.tsx'
import { IconButton } from './commands/buttons.tsx'
import { press } from './commands/keys.ts'
import { Composer } from './panels/Composer.tsx'
import { Dialogs } from './panels/Dialogs.tsx'
import { Reader } from './panels/Reader.tsx'
import { Toolbar } from './panels/Toolbar.tsx'
import type { Desk } from './state/controller.ts'
import { summons } from './state/open-request.ts'
import { reasonOf, useText } from './text.ts'

export function TreeView({ desk }: { desk: Desk }): ReactElement {
  const { t, language } = useText()
  const { ready, reading, composing, marks } = useStore(desk)
  const wanted = useStore(summons)
  const frame = useRef<HTMLElement>(null)

  useEffect(() => desk.start(), [desk])
  useEffect(() => {
    if (!ready || wanted?.root !== desk.root) return
    summons.set(undefined)
    void desk.answer(wanted)
  }, [desk, ready, wanted])
  useEffect(() => {
    if (frame.current && marks.length > 0) return highlight('fathom-tree', frame.current, marks)
    return undefined
  }, [marks])

  const composer = ready && composing && <Composer desk={desk} composing={composing} />
  return (
    <section
      ref={frame}
      className="fathom-tree"
      aria-label={t('title')}
      aria-busy={!ready}
      {...COMPOSER_OVERLAY}
      onKeyDown={(event) => press(desk, event, language) && event.preventDefault()}
    >
      <Toolbar desk={desk} />
      <Problems desk={desk} />
      <div className="fathom-tree-panes">
        <div className="fathom-tree-pane">
          <Canvas desk={desk} />
          {!ready && <Waiting desk={desk} />}
          {!reading && composer}
        </div>
        {reading && (
          <Reader desk={desk} session={reading}>
            {composer}
          </Reader>
        )}
      </div>
      <Passage desk={desk} frame={frame} />
      <Dialogs desk={desk} />
    </section>
  )
}

function Waiting({ desk }: { desk: Desk }): ReactElement {
  const { t } = useText()
  const { error } = useStore(desk.source)
  return (
    <div className="fathom-tree-waiting" role={error ? 'alert' : 'status'}>
      {error ? (
        <>
          <strong>{t('loadFailed')}</strong>
          <p>{reasonOf(t, error)}</p>
          <Button size="sm" variant="outline" onClick={() => desk.source.refresh()}>
            {t('retry')}
          </Button>
        </>
      ) : (
        <p>
          <IconLoadingOutlineRegular size={14} className="fathom-spin" /> {t('loading')}
        </p>
      )}
    </div>
  )
}

/** The composer and the dialog for deleting show their own refusals. */
function Problems({ desk }: { desk: Desk }): ReactNode {
  const { t } = useText()
  const { refusal, composing, deleting } = useStore(desk)
  const { tree, error } = useStore(desk.source)
  const isCutOff = useStore(disconnected)
  const refused = !composing && !deleting && refusal && reasonOf(t, refusal)
  const stale = isCutOff ? t('disconnected') : error && reasonOf(t, error)
  const texts = [refused, tree && stale, ...(tree?.warnings ?? [])].filter((text) => !!text)
  return (
    <div className="fathom-tree-problems" role="alert">
      {[...new Set(texts)].map((text) => (
        <p key={`${text}`}>
          <IconWarningOutlineRegular size={14} />
          <span>{text}</span>
          {text === refused && (
            <IconButton
              icon={IconCloseOutlineRegular}
              label={t('close')}
              onClick={() => desk.update({ refusal: undefined })}
            />
          )}
        </p>
      ))}
    </div>
  )
}
