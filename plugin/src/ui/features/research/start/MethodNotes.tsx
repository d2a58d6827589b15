/** The card on which the method notes are edited, switched off and restored. */

import { Button, Switch, Tag } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, useState } from 'react'
import type { MethodNotes as Notes } from '../../../../wire/research.ts'
import { useStore } from '../../../kit/store.ts'
import { useSettings } from '../host.ts'
import { Pending, Problem } from '../parts/Banner.tsx'
import { Confirm } from '../parts/Confirm.tsx'
import { Disclosure } from '../parts/controls.tsx'
import { useSave } from '../settings/Field.tsx'
import { research, useAction, useReply } from '../state/client.ts'
import { draft } from '../state/draft.ts'
import { useText } from '../text/index.ts'

export function MethodNotes(): ReactElement {
  const { t } = useText()
  const isOn = useSettings()?.methodBundled ?? true
  const { notes: typed } = useStore(draft)
  const fetched = useReply('methods', {})
  const [written, setWritten] = useState<Notes>()
  const [open, setOpen] = useState(typed !== undefined)
  const [restoring, setRestoring] = useState(false)
  const [saving, save] = [useAction(), useSave()]
  const notes = written ?? fetched.value
  const isChanged = typed !== undefined && typed !== notes?.text

  const write = (request: () => Promise<Notes>): void =>
    saving.run(async () => {
      setWritten(await request())
      // What was typed while the request was under way is still to be saved.
      if (draft.getSnapshot().notes === typed) draft.update({ notes: undefined })
    })
  const restore = (
    <Button
      variant="outline"
      size="sm"
      disabled={notes && !notes.edited && !isChanged}
      onClick={() => setRestoring(true)}
    >
      {t('notes.restore')}
    </Button>
  )

  return (
    <section className="fathom-r-card fathom-r-notes" aria-label={t('notes')}>
      <div className="fathom-r-spread">
        <div>
          <Disclosure open={open} onToggle={setOpen}>
            {t('notes')}
            {notes?.edited && <Tag tone="info">{t('notes.edited')}</Tag>}
          </Disclosure>
          <p className="fathom-r-hint">{t(isOn ? 'notes.hint' : 'notes.off')}</p>
        </div>
        <Switch
          label={t('setting.methodBundled')}
          checked={isOn}
          onChange={(on) => saving.run(() => save('methodBundled', on))}
        />
      </div>
      {open && !notes && <Pending reply={fetched} title={t('notes.cannotRead')} />}
      {open && !notes && fetched.error && <div>{restore}</div>}
      {open && notes && (
        <>
          <textarea
            className="fathom-r-input"
            rows={14}
            aria-label={t('notes')}
            value={typed ?? notes.text}
            onChange={({ target }) => draft.update({ notes: target.value })}
          />
          <div className="fathom-r-row">
            <span className="fathom-r-hint fathom-r-clip" role="status" title={notes.path}>
              {isChanged ? t('notes.unsaved') : written ? t('notes.saved') : notes.path}
            </span>
            {restore}
            <Button
              variant="primary"
              size="sm"
              disabled={!isChanged}
              onClick={() => write(() => research('saveMethods', { text: typed ?? '' }))}
            >
              {t('save')}
            </Button>
          </div>
        </>
      )}
      <Problem title={t('cannotSave')} error={saving.error} />
      {restoring && (
        <Confirm
          title={t('notes.restoreTitle')}
          description={t('notes.restoreHint')}
          action={t('notes.restore')}
          onConfirm={() => write(() => research('restoreMethods', {}))}
          onClose={() => setRestoring(false)}
        />
      )}
    </section>
  )
}
