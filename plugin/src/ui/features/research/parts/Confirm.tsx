import { Button, Modal } from '@deepseek-ai/dsh-client-ui-primitives'
import type { ReactElement, ReactNode } from 'react'
import { useText } from '../text/index.ts'

/** Asks before something is done. Cancel has the focus, unless `children` hold a field. */
export function Confirm(props: {
  title: string
  description: string
  action: string
  danger?: boolean
  /** Shown under the description. */
  details?: ReactNode
  onConfirm(): void
  onClose(): void
  children?: ReactNode
}): ReactElement {
  const { title, description, action, danger, details, onConfirm, onClose, children } = props
  const { t } = useText()
  const footer = (
    <>
      <Button variant="outline" data-modal-autofocus={children ? undefined : ''} onClick={onClose}>
        {t('cancel')}
      </Button>
      <Button
        variant={danger ? 'outline' : 'primary'}
        data-danger={danger}
        onClick={() => {
          onClose()
          onConfirm()
        }}
      >
        {action}
      </Button>
    </>
  )
  return (
    <Modal
      open
      className="fathom-r-confirm"
      closeLabel={t('close')}
      {...{ title, description, footer, onClose }}
    >
      {details ? <div className="fathom-r">{details}</div> : children}
    </Modal>
  )
}
