/** Takes the files, folders and links that are dropped anywhere on the page around it. */

import { IconPaperclipOutlineRegular, Toast } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, useEffect, useRef, useState } from 'react'
import { lines } from '../format.ts'
import { draft } from '../state/draft.ts'
import { useText } from '../text/index.ts'
import { addFile, addFolder, addPath } from './list.ts'

const LINKS = 'text/uri-list'
const BLANKED = 'about:blank#blocked'
const TOAST_MS = 6000

export function DropZone(): ReactElement {
  const { t } = useText()
  const cover = useRef<HTMLDivElement>(null)
  /** A drag enters the next element before it leaves the last, so the two are counted. */
  const [depth, setDepth] = useState(0)
  const [isRefused, setRefused] = useState(false)
  useEffect(() => {
    const page = cover.current?.closest<HTMLElement>('.fathom-r-page')
    const gone = new AbortController()
    const on = (type: `drag${'enter' | 'over' | 'leave'}` | 'drop', onEvent: DragHandler): void =>
      page?.addEventListener(type, (event) => claim(event, onEvent), { signal: gone.signal })
    on('dragenter', () => setDepth((last) => last + 1))
    on('dragleave', () => setDepth((last) => Math.max(0, last - 1)))
    on('dragover', (dragged) => {
      dragged.dropEffect = 'copy'
    })
    on('drop', (dropped) => {
      setDepth(0)
      setRefused(!take(dropped))
    })
    return () => gone.abort()
  }, [])
  return (
    <>
      <div ref={cover} className="fathom-r-drop" hidden={depth === 0}>
        <IconPaperclipOutlineRegular size={24} />
        <h2>{t('files.drop')}</h2>
        <p>{t('files.kinds')}</p>
      </div>
      {isRefused && (
        <Toast text={t('files.noLink')} holdMs={TOAST_MS} onDone={() => setRefused(false)} />
      )}
    </>
  )
}

type DragHandler = (dragged: DataTransfer) => void

/** The host listens on the document, and would attach the files to the chat beside the page. */
function claim(event: DragEvent, onEvent: DragHandler): void {
  const dragged = event.dataTransfer
  if (!dragged?.types.some((type) => type === 'Files' || type === LINKS)) return
  event.preventDefault()
  event.stopPropagation()
  onEvent(dragged)
}

/** False if nothing in it is of use. */
function take(dropped: DataTransfer): boolean {
  const items = [...dropped.items].filter(({ kind }) => kind === 'file')
  for (const item of items) {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()]
    if (entry?.isDirectory) addFolder(entry.name, filesOf(entry))
    else if (file) addFile(file)
  }
  // File managers list the same files again as links.
  if (items.length > 0) return true
  const listed = lines(dropped.getData(LINKS)).filter((line) => !line.startsWith('#'))
  // Chromium blanks out a `file:` link, which most programs also give as text.
  const links = listed.includes(BLANKED) ? lines(dropped.getData('text/plain')) : listed
  const onTheWeb = links.filter((link) => /^https?:/i.test(link))
  const local = links.filter((link) => /^(file:|\/|[a-z]:\\)/i.test(link))
  for (const link of local) addPath(link)
  // A page on the web is for the researchers to fetch, and they are given the topic.
  draft.update({ topic: [draft.getSnapshot().topic, ...onTheWeb].filter(Boolean).join(' ') })
  return onTheWeb.length + local.length > 0
}

/** Leaves out what the engine leaves out of a folder: hidden files, and installed packages. */
async function* filesOf(entry: FileSystemEntry): AsyncGenerator<File> {
  if (entry.isFile) {
    yield await new Promise<File>((...settle) => (entry as FileSystemFileEntry).file(...settle))
    return
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader()
  const more = () => new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle))
  for (let batch = await more(); batch.length > 0; batch = await more()) {
    for (const inner of batch) {
      if (!inner.name.startsWith('.') && inner.name !== 'node_modules') yield* filesOf(inner)
    }
  }
}
