/** One path from the root to the end of a line, or two side by side from where they part. */

import {
  IconCloseOutlineRegular,
  IconDownloadOutlineRegular,
} from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactElement, ReactNode } from 'react'
import { useStore } from '../../../kit/store.ts'
import { IconButton } from '../commands/buttons.tsx'
import { applies } from '../commands/commands.ts'
import { IconColumns } from '../icons.tsx'
import type { TreeController } from '../state/controller.ts'
import { lineName } from '../state/models.ts'
import { lastOf, type Node, pathTo } from '../state/nodes.ts'
import { count, useText } from '../text.ts'
import { Path } from './Path.tsx'

interface Props {
  controller: TreeController
  /** The composer. */
  children: ReactNode
}

export function Reader({ controller, children }: Props): ReactNode {
  const { t, language } = useText()
  const { nodes } = useStore(controller.viewState)
  const { reading = '', comparing = '' } = useStore(controller)
  const [head, other] = [nodes.get(reading), nodes.get(comparing)]
  if (!head) return null
  const path = pathTo(lastOf(head))
  return (
    <section
      className="fathom-reader"
      aria-label={t(other ? 'compare' : 'read')}
      data-wide={!!other}
    >
      {other ? (
        <Comparison controller={controller} left={head} right={other} />
      ) : (
        <>
          <header>
            <h3>{head.line.from ? head.line.label : t('main')}</h3>
            <span>{count(t, 'messages', messagesIn(path))}</span>
            {applies('compare', head) && (
              <IconButton
                icon={IconColumns}
                label={t('compare')}
                shortcut="V"
                onClick={() => controller.compare(head)}
              />
            )}
            <IconButton
              icon={IconDownloadOutlineRegular}
              label={t('exportPath')}
              onClick={() => controller.export(language, head)}
            />
            <Close controller={controller} />
          </header>
          <Path controller={controller} path={path} />
        </>
      )}
      {children}
    </section>
  )
}

function Comparison(props: { controller: TreeController; left: Node; right: Node }): ReactElement {
  const { controller, left, right } = props
  const { t } = useText()
  const lines = useStore(controller.source).tree?.lines ?? []
  const paths = { reading: pathTo(lastOf(left)), comparing: pathTo(lastOf(right)) }
  const common = paths.reading.filter((node, at) => node === paths.comparing[at])
  // A side that is only the start of the other keeps its last turn, so that it is not empty.
  const isWhole = [paths.reading, paths.comparing].some(({ length }) => length === common.length)
  const start = isWhole
    ? common.findIndex(({ turn }) => turn === common.at(-1)?.turn)
    : common.length
  const hidden = messagesIn(common.slice(0, start))
  return (
    <>
      <header>
        <h3>{t('compare')}</h3>
        <span>{hidden > 0 && t('shared', { messages: count(t, 'messages', hidden) })}</span>
        <Close controller={controller} />
      </header>
      <div className="fathom-comparison">
        {(['reading', 'comparing'] as const).map((side) => {
          const { session } = (side === 'reading' ? left : right).line
          return (
            <div key={side}>
              <select
                className="fathom-choice"
                aria-label={t(side === 'reading' ? 'firstSide' : 'secondSide')}
                value={session}
                onChange={({ target }) => controller.showOn(side, target.value)}
              >
                {lines.map((line) => (
                  <option key={line.session} value={line.session}>
                    {lineName(line) ?? t('main')}
                  </option>
                ))}
              </select>
              <Path key={session} controller={controller} path={paths[side].slice(start)} />
            </div>
          )
        })}
      </div>
    </>
  )
}

function Close({ controller }: { controller: TreeController }): ReactElement {
  const { t } = useText()
  return (
    <IconButton
      icon={IconCloseOutlineRegular}
      label={t('close')}
      shortcut="Esc"
      onClick={() => controller.dismiss('reading')}
    />
  )
}

function messagesIn(path: Node[]): number {
  return path.filter(({ kind }) => kind !== 'head').length
}
