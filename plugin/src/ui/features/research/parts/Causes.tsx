/** Files or pages that could not be read, each with its cause. A long list shows only its start. */

import { type ReactNode, useState } from 'react'
import type { Reason } from '../../../../wire/research.ts'
import { sentence } from '../format.ts'
import { useText } from '../text/index.ts'
import { Disclosure } from './controls.tsx'

const FEW = 3

export interface Cause {
  name: string
  /** The whole path or address. */
  title?: string
  reason: Reason
}

export function Causes({ items }: { items: Cause[] }): ReactNode {
  const { t, say } = useText()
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
            <span>{sentence(say(reason))}</span>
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
