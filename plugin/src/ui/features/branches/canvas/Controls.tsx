/** Zoom, fit and focus. */

import { type ReactElement, useCallback, useSyncExternalStore } from 'react'
import { useStore } from '../../../kit/store.ts'
import { IconButton } from '../commands/buttons.tsx'
import { ZOOM_STEP } from '../commands/keys.ts'
import { IconFit, IconFocus, IconMinus, IconPlus } from '../icons.tsx'
import type { TreeController } from '../state/controller.ts'
import { useText } from '../text.ts'

export function Controls({
  controller: { viewState },
}: {
  controller: TreeController
}): ReactElement {
  const { t } = useText()
  const { camera } = viewState
  const { focused } = useStore(viewState)
  const subscribe = useCallback((listener: () => void) => camera.subscribe(listener), [camera])
  const zoom = useSyncExternalStore(subscribe, () => camera.getSnapshot().zoom)
  return (
    <div className="fathom-tree-controls">
      <IconButton
        side="top"
        icon={IconMinus}
        label={t('zoomOut')}
        shortcut="-"
        onClick={() => camera.zoomBy(1 / ZOOM_STEP)}
      />
      <button
        type="button"
        className="fathom-action"
        title={t('actualSize')}
        onClick={() => camera.zoomBy(1 / zoom)}
      >
        {Math.max(Math.round(zoom * 100), 1)}%
      </button>
      <IconButton
        side="top"
        icon={IconPlus}
        label={t('zoomIn')}
        shortcut="="
        onClick={() => camera.zoomBy(ZOOM_STEP)}
      />
      <hr />
      <IconButton
        side="top"
        icon={IconFit}
        label={t('fit')}
        shortcut="0"
        onClick={() => viewState.fit()}
      />
      <IconButton
        side="top"
        icon={IconFocus}
        label={t('focus')}
        shortcut="F"
        aria-pressed={focused}
        onClick={() => viewState.toggleFocus()}
      />
    </div>
  )
}
