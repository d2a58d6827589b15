import type { ReactNode } from 'react'
import type { ReportView } from '../../../../wire/research.ts'
import { Banner } from '../parts/Banner.tsx'
import { Sentences } from '../parts/controls.tsx'

/** What must be known before a report is read, such as that it was written without a file. */
export function Warnings({ report: { warnings } }: { report: ReportView }): ReactNode {
  if (warnings.length === 0) return null
  return (
    <Banner tone="warning">
      <Sentences items={warnings} />
    </Banner>
  )
}
