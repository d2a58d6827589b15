/** What to look at, and to send along, when research does not work. */

import { Button, Toast, writeClipboard } from '@deepseek-ai/dsh-client-ui-primitives'
import { type ReactElement, useState } from 'react'
import type { Model, ResearchDiagnostics } from '../../../../wire/research.ts'
import { Banner, Pending } from '../parts/Banner.tsx'
import { Sentences } from '../parts/controls.tsx'
import type { Reply } from '../state/client.ts'
import { useText } from '../text/index.ts'

export function Diagnostics({ reply }: { reply: Reply<ResearchDiagnostics> }): ReactElement {
  const { t } = useText()
  const [copied, setCopied] = useState(false)
  const found = reply.value
  const copy = async (): Promise<void> =>
    setCopied(await writeClipboard(JSON.stringify(found, null, 2)))
  return (
    <section className="fathom-r-group" aria-label={t('diagnostics')}>
      <div className="fathom-r-row">
        <h3>{t('diagnostics')}</h3>
        <span className="fathom-r-gap" />
        <Button variant="outline" size="sm" onClick={reply.retry}>
          {t('diagnostics.again')}
        </Button>
        <Button variant="outline" size="sm" disabled={!found} onClick={copy}>
          {t('copy')}
        </Button>
      </div>
      {found ? (
        <Findings found={found} />
      ) : (
        <Pending reply={reply} title={t('diagnostics.failed')} />
      )}
      {copied && <Toast tone="success" text={t('copied')} onDone={() => setCopied(false)} />}
    </section>
  )
}

function Findings({ found }: { found: ResearchDiagnostics }): ReactElement {
  const { t } = useText()
  const { paths, models, problems, failures } = found
  const named = (model: Model | undefined): string =>
    model ? `${model.provider}/${model.model}` : '—'
  const facts = [
    [t('diagnostics.engine'), found.version],
    [t('setting.strongModel'), named(models?.strong)],
    [t('setting.fastModel'), named(models?.fast)],
    [t('diagnostics.runs'), `${found.runs}`],
    [t('diagnostics.folders'), found.reportDirs.join('\n')],
    [t('diagnostics.workspace'), paths.workspaceDir],
    [t('notes'), paths.methodsFile],
  ]
  return (
    <>
      {problems.length > 0 ? (
        <Banner tone="warning" title={t('diagnostics.problems')}>
          <Sentences items={problems} />
        </Banner>
      ) : (
        <p className="fathom-r-hint">{t('diagnostics.fine')}</p>
      )}
      <dl className="fathom-r-card fathom-r-brief">
        {facts.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {failures.length > 0 && (
        <Banner tone="info" title={t('diagnostics.failures')}>
          <Sentences items={failures} />
        </Banner>
      )}
    </>
  )
}
