/** The problems that the user should know of now. */

import { type Notice, noticeText } from '../shared/notices.ts'
import { messageOf } from './engine/rpc.ts'

export class Notices {
  private readonly bySubject = new Map<string, Notice>()

  /** Replaces the notice on `subject`, and prints it if it is news. */
  set(subject: string, notice: Notice): void {
    const before = this.bySubject.get(subject)
    this.bySubject.set(subject, notice)
    const text = noticeText(notice)
    // The host shows its logger's output nowhere, and the SDK profile owns standard output.
    if (!before || noticeText(before) !== text) console.error(`dsh-fathom: ${text}`)
  }

  clear(subject: string): void {
    this.bySubject.delete(subject)
  }

  list(): Notice[] {
    return [...this.bySubject.values()]
  }

  /** Runs `work` at once, and turns its failure into a notice. */
  async guard(name: string, work: () => unknown): Promise<void> {
    try {
      await work()
    } catch (error) {
      this.set(name, { kind: 'featureFailed', name, detail: messageOf(error) })
    }
  }
}
