/** Tells the user, and `fathom doctor`, what does not work on this host. */

import { version as plugin } from '../../../../package.json'
import { HOST_VERSION, hostLacks, obstacle, partsOf } from '../dsh/needs.ts'
import type { Fathom } from '../feature.ts'
import { serveApi } from '../http/routes.ts'
import { listed } from '../notices.ts'
import { notice, worded } from '../wording.ts'

export function status(fathom: Fathom): void {
  const { ctx, engine, notices, settings } = fathom
  const check = (): void => {
    for (const part of partsOf(ctx)) {
      const why = obstacle(ctx, part)
      if (why) notices.set(part, why)
      else notices.clear(part)
    }
  }
  serveApi(fathom, 'GET', '/api/fathom/notices', ({ pageLacks }: { pageLacks?: string }) => {
    // A service comes and goes with the plugin that provides it.
    check()
    const ofPage = pageLacks ? [hostLacks(notice('PartPage'), pageLacks.split(','))] : []
    return [...notices.all(), ...ofPage].map(listed)
  })

  const describe = (): void => {
    if (settings.noIndex.get()) return
    engine.notify('describeHost', {
      profile: ctx.profileContext.name,
      dsh: HOST_VERSION,
      node: process.versions.node,
      plugin,
      problems: notices.all().map((problem) => worded(problem)),
    })
  }
  engine.onNotification('$/started', describe)
  notices.onChange = describe
  check()
}
