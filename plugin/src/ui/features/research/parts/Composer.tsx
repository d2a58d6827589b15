/** A box for words, shaped like the host's own. Enter sends, and Shift+Enter breaks the line. */

import { IconSendOutlineRegular, observeComposition } from '@deepseek-ai/dsh-client-ui-primitives'
import { type KeyboardEvent, type ReactElement, type ReactNode, useEffect, useRef } from 'react'

/** A key handler that runs `submit` for an Enter that is not an input method's. */
export function useEnter(submit: () => void): (event: KeyboardEvent) => void {
  const composition = useRef<ReturnType<typeof observeComposition>>()
  useEffect(() => {
    composition.current = observeComposition(document)
    return composition.current.dispose
  }, [])
  return (event) => {
    if (composition.current?.guards(event.nativeEvent)) return
    if (event.key !== 'Enter' || event.shiftKey) return
    event.preventDefault()
    if (!event.repeat) submit()
  }
}

export function Composer(props: {
  label: string
  placeholder: string
  sendLabel: string
  value: string
  busy: boolean
  onChange(value: string): void
  onSend(): void
  /** Controls beside the button. Without any, the box is one line high. */
  children?: ReactNode
}): ReactElement {
  const { value, busy, children } = props
  const isReady = value.trim() !== '' && !busy
  const send = (): unknown => isReady && props.onSend()
  return (
    <div className="fathom-r-composer" data-tall={children !== undefined}>
      <textarea
        rows={children ? 2 : 1}
        aria-label={props.label}
        placeholder={props.placeholder}
        value={value}
        onChange={({ target }) => props.onChange(target.value)}
        onKeyDown={useEnter(send)}
      />
      {children && <div className="fathom-r-row">{children}</div>}
      <button
        type="button"
        className="fathom-r-send"
        aria-label={props.sendLabel}
        title={props.sendLabel}
        disabled={!isReady}
        onClick={send}
      >
        <IconSendOutlineRegular size={16} />
      </button>
    </div>
  )
}
