/** Where one quick question is asked. */

import type { ReactElement } from 'react'
import { useStore } from '../../../kit/store.ts'
import { Recent } from '../history/History.tsx'
import { Problem } from '../parts/Banner.tsx'
import { Composer } from '../parts/Composer.tsx'
import { Group } from '../settings/Settings.tsx'
import { research, useAction } from '../state/client.ts'
import { draft } from '../state/draft.ts'
import { goTo } from '../state/route.ts'
import { useText } from '../text/index.ts'

export function AgentSearch(): ReactElement {
  const { t } = useText()
  const { question } = useStore(draft)
  const starting = useAction()
  const start = async (): Promise<void> => {
    const { card } = await research('start', { kind: 'agent_search', topic: question })
    draft.update({ question: '' })
    goTo({ dir: card.dir }, 'agent')
  }
  return (
    <>
      <div className="fathom-r-hero">
        <h2>{t('agent.title')}</h2>
        <p>{t('agent.intro')}</p>
      </div>
      <Composer
        label={t('question')}
        placeholder={t('agent.placeholder')}
        sendLabel={t('agent.start')}
        value={question}
        busy={starting.busy}
        onChange={(question) => draft.update({ question })}
        onSend={() => starting.run(start)}
      />
      <Problem title={t('cannotStart')} error={starting.error} />
      <Recent kinds={['agent_search']} />
      <Group name="agentSearch" title={t('agent.limits')} />
    </>
  )
}
