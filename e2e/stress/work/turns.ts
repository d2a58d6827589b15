/** Ordinary conversations. A turn is acknowledged when it has ended and the host has flushed it. */

import type { WebHost } from '../../rig/host.ts'
import { answerTo } from '../ledger.ts'
import type { Random } from '../random.ts'
import type { Stage } from '../stage.ts'

export class Turns {
  /** Each host's conversation, which it goes on with after it has been killed. */
  private readonly sessions = new Map<WebHost, string>()

  constructor(private readonly stage: Stage) {}

  /** Returns the answer's mark. */
  async next(host: WebHost, random: Random): Promise<string> {
    const session = (!random.oneIn(8) && this.sessions.get(host)) || (await host.newSession())
    this.sessions.set(host, session)
    return this.say(host, session)
  }

  async say(host: WebHost, session: string): Promise<string> {
    const { ledger } = this.stage
    const question = ledger.newMark()
    const ended = await host.ask(session, question)
    if (ended !== 'completed') throw new Error(`The turn ${question} ended as ${ended}.`)
    ledger.messages.set(question, session).set(answerTo(question), session)
    ledger.counts.turns++
    return answerTo(question)
  }
}
