/** A service's key. The host never sends one to the browser, so it can be set but not seen. */

import { type ReactElement, useId, useState } from 'react'
import { useList } from '../../../kit/api.ts'
import { useStore } from '../../../kit/store.ts'
import { type SecretSetting, useHost } from '../host.ts'
import { useEnter } from '../parts/Composer.tsx'
import { useText } from '../text/index.ts'

export function KeyField({ setting: { key } }: { setting: SecretSetting }): ReactElement {
  const { t } = useText()
  const { form } = useHost()
  const snapshot = useStore(form)
  const isSet = useList<string>('research/keys', snapshot).includes(key)
  const [typed, setTyped] = useState('')
  const [isRefused, setRefused] = useState(false)
  const id = useId()
  const name = t(`setting.${key}`)

  const save = async (value: string): Promise<void> => {
    const isSaved = await (value ? form.set(key, value) : form.unset(key)).catch(() => false)
    setRefused(!isSaved)
    if (isSaved) setTyped((now) => (now === typed ? '' : now))
  }
  const commit = (): unknown => typed.trim() && save(typed.trim())

  return (
    <div className="fathom-setting fathom-r-field" data-stacked>
      <div>
        {name} <code>{key}</code>
        <p id={id}>
          {t(`setting.${key}.hint`)}{' '}
          {isSet && snapshot.writable && (
            <button
              type="button"
              className="fathom-r-link"
              aria-label={t('key.removeOne', { name })}
              onClick={() => save('')}
            >
              {t('key.remove')}
            </button>
          )}
        </p>
        {isRefused && (
          <p role="alert">{t('settings.notSaved', { reason: t('settings.refused') })}</p>
        )}
      </div>
      <input
        type="password"
        // Keeps a browser from filling in the password of some login.
        autoComplete="new-password"
        className="fathom-r-input"
        aria-label={name}
        aria-describedby={id}
        placeholder={t(isSet ? 'key.saved' : 'notSet')}
        disabled={!snapshot.writable}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        onBlur={commit}
        onKeyDown={useEnter(commit)}
      />
    </div>
  )
}
