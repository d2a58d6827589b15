/** The form's reference files: the picker, the field for a path, and the list of what was given. */

import {
  Button,
  FileTypeIcon,
  IconCloseOutlineRegular,
  IconFolderCloseRegular,
  IconPaperclipOutlineRegular,
  StateDot,
} from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, type ReactNode, useId, useRef } from 'react'
import { useStore } from '../../../kit/store.ts'
import { lines } from '../format.ts'
import { useSettings } from '../host.ts'
import { Banner } from '../parts/Banner.tsx'
import { Causes, Reason } from '../parts/Causes.tsx'
import { useEnter } from '../parts/Composer.tsx'
import { Chip, Facts, IconButton } from '../parts/controls.tsx'
import { draft } from '../state/draft.ts'
import { useText } from '../text/index.ts'
import { addFile, addPath, type Reference, references, remove } from './list.ts'

export function Picker(): ReactElement {
  const { t } = useText()
  const input = useRef<HTMLInputElement>(null)
  return (
    <>
      <Chip title={t('files.kinds')} onClick={() => input.current?.click()}>
        <IconPaperclipOutlineRegular size={14} />
        {t('files.add')}
      </Chip>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          for (const file of target.files ?? []) addFile(file)
          // Or the same file could not be picked again.
          target.value = ''
        }}
      />
    </>
  )
}

/** Moves what is typed in the field for paths to the list. */
export function addTypedPaths(): void {
  for (const path of lines(draft.getSnapshot().references)) addPath(path)
  draft.update({ references: '' })
}

export function PathField(): ReactElement {
  const { t } = useText()
  const typed = useStore(draft).references
  const [id, field] = [useId(), useRef<HTMLTextAreaElement>(null)]
  const add = (): void => {
    addTypedPaths()
    field.current?.focus()
  }
  return (
    <div className="fathom-r-path">
      <label htmlFor={id}>{t('references')}</label>
      <textarea
        ref={field}
        id={id}
        className="fathom-r-input"
        rows={1}
        placeholder={t('references.placeholder')}
        spellCheck={false}
        value={typed}
        onChange={({ target }) => draft.update({ references: target.value })}
        onKeyDown={useEnter(add)}
      />
      <Button variant="outline" disabled={!typed.trim()} onClick={add}>
        {t('references.add')}
      </Button>
      <p className="fathom-r-hint">{`${t('files.kinds')} ${t('files.orDrop')}`}</p>
    </div>
  )
}

export function Files({ onRemove }: { onRemove(): void }): ReactNode {
  const { t } = useText()
  const { referenceEnabled = true } = useSettings() ?? {}
  const { all } = useStore(references)
  if (all.length === 0) return null
  return (
    <>
      <ul className="fathom-r-files" aria-label={t('readsReferences')}>
        {all.map((entry) => (
          <Row key={entry.key} entry={entry} onRemove={onRemove} />
        ))}
      </ul>
      {!referenceEnabled && <Banner tone="warning">{t('references.off')}</Banner>}
    </>
  )
}

function Row({ entry, onRemove }: { entry: Reference; onRemove(): void }): ReactElement {
  const { t } = useText()
  const { key, name, path, isFolder, outcome } = entry
  const leave = ({ currentTarget }: { currentTarget: Element }): void => {
    const row = currentTarget.closest('li')
    const next = (row?.nextElementSibling ?? row?.previousElementSibling)?.lastElementChild
    const nextFocus = next ?? row?.closest('.fathom-r-column')?.querySelector('textarea')
    if (nextFocus instanceof HTMLElement) nextFocus.focus()
    onRemove()
    remove(key)
  }
  return (
    <li aria-label={name} aria-busy={!outcome} data-unread={outcome?.read === 0}>
      <span className="fathom-r-file-icon" aria-hidden>
        {!outcome ? (
          <StateDot state="ongoing" size={14} />
        ) : isFolder ? (
          <IconFolderCloseRegular size={16} />
        ) : (
          <FileTypeIcon path={name} size={18} />
        )}
      </span>
      <div>
        <p title={path}>{name}</p>
        <div role="status">
          <Standing entry={entry} />
        </div>
        {outcome && isFolder && outcome.unread[0]?.name !== name && (
          <Causes items={outcome.unread} />
        )}
      </div>
      <IconButton label={t('files.remove', { name })} onClick={leave}>
        <IconCloseOutlineRegular size={14} />
      </IconButton>
    </li>
  )
}

function Standing({ entry }: { entry: Reference }): ReactElement {
  const { t, count } = useText()
  const { name, isFolder, sent, outcome } = entry
  if (!outcome) {
    const percent = Math.floor((sent ?? 0) * 100)
    return (
      <p className="fathom-r-hint">{t(sent ? 'files.sending' : 'files.checking', { percent })}</p>
    )
  }
  const { read, characters, unread } = outcome
  const [first] = unread
  if (first && read === 0 && (!isFolder || first.name === name)) {
    return (
      <p className="fathom-r-hint" data-error>
        <Reason reason={first.reason} />
      </p>
    )
  }
  return (
    <Facts>
      {isFolder && count('files.count', read)}
      {count('files.characters', characters)}
      {unread.length > 0 && count('files.unread', unread.length)}
    </Facts>
  )
}
