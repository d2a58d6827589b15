/** `fathom research` starts the host for one job, which it names in the environment. */

import { service } from '../../dsh/helpers.ts'
import { messageOf } from '../../engine/rpc.ts'
import type { Fathom } from '../../feature.ts'
import { currentValues } from './settings.ts'

const VARIABLE = 'FATHOM_RESEARCH_JOB'

/** Hands the job to the engine once the host is up, and ends the host when it is done. */
export async function runJob({ ctx, engine, settings }: Fathom): Promise<void> {
  const path = process.env[VARIABLE]
  if (!path) return
  // Neither a host that this one starts nor a reload of the plugin is to run it again.
  delete process.env[VARIABLE]
  const exit = service(ctx, 'appExit')
  try {
    await new Promise<void>((resolve) => service(ctx, 'appReady').onReady(resolve))
    await engine.request('research/job', { path, settings: currentValues(settings) })
    exit(0)
  } catch (error) {
    console.error(messageOf(error))
    exit(1)
  }
}
