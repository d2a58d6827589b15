/** Every research setting, in the engine's groups, and the diagnostics. */

import type { ReactElement, ReactNode } from 'react'
import { type ModelInfo, researchSettings } from '../../../../wire/research.ts'
import { useStore } from '../../../kit/store.ts'
import { type SecretSetting, type Setting, useHost, useSettings } from '../host.ts'
import { Banner } from '../parts/Banner.tsx'
import { Chip } from '../parts/controls.tsx'
import { useReply } from '../state/client.ts'
import { useText } from '../text/index.ts'
import { Diagnostics } from './Diagnostics.tsx'
import { Field } from './Field.tsx'
import { KeyField } from './KeyField.tsx'

const GROUPS = [...new Set(researchSettings.map(({ group }) => group))]

export function Settings(): ReactElement {
  const { t } = useText()
  const { value, writable } = useStore(useHost().form)
  const diagnostics = useReply('diagnostics', {}, value)
  return (
    <>
      <nav className="fathom-r-row" aria-label={t('tab.settings')}>
        {[...GROUPS.map((name) => t(`group.${name}`)), t('diagnostics')].map((title, at) => (
          <Chip key={title} onClick={({ currentTarget }) => showSection(currentTarget, at)}>
            {title}
          </Chip>
        ))}
      </nav>
      <p className="fathom-r-hint">{t('settings.intro')}</p>
      {value && !writable && <Banner tone="warning">{t('settings.readOnly')}</Banner>}
      {GROUPS.map((name) => (
        <Group
          key={name}
          name={name}
          title={t(`group.${name}`)}
          models={diagnostics.value?.catalogue}
        />
      ))}
      <Diagnostics reply={diagnostics} />
    </>
  )
}

function isSecret(setting: Setting): setting is SecretSetting {
  return 'secret' in setting && setting.secret
}

function showSection(link: Element, at: number): void {
  const section = link.closest('.fathom-r-column')?.querySelectorAll('section')[at]
  section?.scrollIntoView()
  section?.querySelector<HTMLElement>('button, input, textarea')?.focus({ preventScroll: true })
}

export function Group(props: {
  name: Setting['group']
  title: string
  models?: ModelInfo[]
}): ReactNode {
  const { name, title, models = [] } = props
  const { t } = useText()
  const values = useSettings()
  const workspaces = useStore(useHost().workspaces).items
  if (!values) return null

  const mayRecurse = values.deepsearchWorkspaceToolEnabled
  const automatic = { id: '', label: t('automatic') }
  const catalogue = models.map(({ provider, model }) => ({
    id: `${provider}/${model}`,
    label: model,
  }))
  const options: Partial<Record<Setting['key'], { id: string; label: string }[]>> = {
    strongModel: [automatic, ...catalogue],
    fastModel: [automatic, ...catalogue],
    workspaceId: [
      automatic,
      ...workspaces.map(({ workspaceId, title }) => ({ id: workspaceId, label: title })),
    ],
  }
  const shown = researchSettings.filter(
    ({ key, group }) => group === name && (key !== 'deepsearchWorkspaceUnlimited' || mayRecurse),
  )
  return (
    <section className="fathom-r-group fathom-r-fields" aria-label={title}>
      <h3>{title}</h3>
      {shown.map((setting) =>
        isSecret(setting) ? (
          <KeyField key={setting.key} setting={setting} />
        ) : (
          <Field
            key={setting.key}
            setting={setting}
            value={values[setting.key]}
            options={options[setting.key]}
          />
        ),
      )}
      {name === 'tools' && mayRecurse && (
        <Banner tone="warning" title={t('recursion')}>
          <p>
            {t(values.deepsearchWorkspaceUnlimited ? 'recursion.unlimited' : 'recursion.limited')}
          </p>
        </Banner>
      )}
    </section>
  )
}
