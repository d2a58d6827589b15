/** Files or pages that could not be read, each with its cause. A long list shows only its start. */

import { type ReactNode, useState } from 'react'
import { sentence } from '../../../i18n/sentence.ts'
import { isKey, useText } from '../text/index.ts'
import { Disclosure } from './controls.tsx'

const FEW = 3

export interface Cause {
  name: string
  /** The whole path or address. */
  title?: string
  reason: string
}

/** The engine's sentence, or the key of a cause that the page has found itself. */
export function Reason({ reason }: { reason: string }): ReactNode {
  const { t } = useText()
  return isKey(reason) ? t(reason) : sentence(reason)
}

export function Causes({ items }: { items: Cause[] }): ReactNode {
  const { t } = useText()
  const [open, setOpen] = useState(false)
  if (items.length === 0) return null
  // The button would take the room of one more line.
  const isLong = items.length > FEW + 1
  const shown = isLong && !open ? items.slice(0, FEW) : items
  return (
    <div className="fathom-r-causes">
      <ul tabIndex={open ? 0 : undefined}>
        {shown.map(({ name, title, reason }, at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: names repeat, and a line has no state.
          <li key={at}>
            <span className="fathom-r-clip" title={title ?? name}>
              {name}
            </span>{' '}
            <span>
              <Reason reason={reason} />
            </span>
          </li>
        ))}
      </ul>
      {isLong && (
        <Disclosure open={open} onToggle={setOpen}>
          {t(open ? 'showFewer' : 'showAll', { n: items.length })}
        </Disclosure>
      )}
    </div>
  )
}
