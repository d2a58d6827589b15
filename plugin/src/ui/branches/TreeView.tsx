/** Tree View's frame: the toolbar, the canvas, and beside or below it the reader and the composer. */

import {
  Button,
  IconCloseOutlineRegular,
  IconLoadingOutlineRegular,
  IconWarningOutlineRegular,
} from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, type ReactNode, useEffect, useRef } from 'react'
import { disconnected } from '../events.ts'
import { highlight } from '../highlight.ts'
import { useStore } from '../store.ts'
import { IconButton } from './buttons.tsx'
import { Canvas } from './Canvas.tsx'
import { Composer } from './Composer.tsx'
import { Dialogs } from './Dialogs.tsx'
import type { Desk } from './desk.ts'
import { press } from './keys.ts'
import { Passage } from './Passage.tsx'
import { Reader } from './Reader.tsx'
import { summons } from './summons.ts'
import { Toolbar } from './Toolbar.tsx'
import { reasonOf, useText } from './text.ts'
import './frame.css'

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
      data-conversation-composer-overlay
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
