import {
  IconSearchOutlineRegular,
  ShortcutKeys,
  Tooltip,
} from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactElement } from 'react'
import type { KeyHint } from './shortcut.ts'
import { useText } from './text.ts'

interface Props {
  /** False while the sidebar is a rail of icons. */
  wide: boolean
  hint: KeyHint
  onClick(): void
}

export function SidebarEntry({ wide, hint, onClick }: Props): ReactElement {
  const { t } = useText()
  return (
    <Tooltip label={t('title')} shortcutKeys={hint.keys} delayMs={500} disabled={wide}>
      <button
        type="button"
        className="fathom-entry"
        data-wide={wide}
        aria-label={t('title')}
        aria-haspopup="dialog"
        aria-keyshortcuts={hint.aria}
        onClick={onClick}
      >
        <IconSearchOutlineRegular size={wide ? 16 : 18} />
        {wide && <span className="fathom-entry-label">{t('title')}</span>}
        {wide && <ShortcutKeys keys={hint.keys} className="fathom-entry-keys" />}
      </button>
    </Tooltip>
  )
}
