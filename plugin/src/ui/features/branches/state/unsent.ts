/** What has been written for one tree and not sent. It outlasts the tab, which the host unmounts at will, and a reload. */

import type { Action, Attachment, Place } from '../../../../wire/branches.ts'
import type { Model } from '../../../../wire/research.ts'
import { StoredCell } from '../../../kit/stored-cell.ts'
import { idOf } from './nodes.ts'

/** Where a question is being written. */
export interface Composition {
  action: Exclude<Action, 'retry'>
  at: Place
  quote?: string | undefined
}

export interface Question {
  text: string
  attachments: Attachment[]
  /** A branch is started for each. With none, the model of the turn answers. */
  models: Model[]
  /** Set when it is first sent, so that sending it again after a lost reply makes no twin. */
  id?: string
}

interface Stored {
  /** By the card that each is about. */
  questions: Record<string, Question>
  composing?: Composition | undefined
  /** Sent, and not yet acknowledged. */
  sending?: { composing: Composition; question: Question } | undefined
  /** By branch, the conclusions that are not yet in any composer. */
  summaries: Record<string, string>
}

const BLANK: Question = { text: '', attachments: [], models: [] }
const trees = new Map<string, Unsent>()

export function cardOf({ action, at }: Composition): string {
  return idOf(at, action === 'edit' ? 'question' : 'answer')
}

export function isBlank({ text, attachments }: Question): boolean {
  return text.trim() === '' && attachments.length === 0
}

/** `crypto.randomUUID` is missing from a page that is served over plain HTTP to another machine. */
export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-')
}

export class Unsent extends StoredCell<Stored> {
  static of(root: string): Unsent {
    const unsent = trees.get(root) ?? new Unsent(root)
    trees.set(root, unsent)
    return unsent
  }

  private constructor(root: string) {
    super(`tree.${root}`, { questions: {}, summaries: {} })
    this.takeBack()
  }

  at(composing: Composition): Question {
    return this.getSnapshot().questions[cardOf(composing)] ?? BLANK
  }

  change(composing: Composition, change: Partial<Question>): void {
    const question = { ...this.at(composing), ...change }
    this.update({ questions: { ...this.getSnapshot().questions, [cardOf(composing)]: question } })
  }

  /** Removes the question that is written there, and returns it. */
  take(composing: Composition): Question {
    const { [cardOf(composing)]: taken = BLANK, ...questions } = this.getSnapshot().questions
    this.update({ questions })
    return taken
  }

  /** Adds below what is written there. */
  add(composing: Composition, { text = '', attachments = [] }: Partial<Question>): void {
    const before = this.at(composing)
    this.change(composing, {
      text: [before.text, text].filter(Boolean).join('\n\n'),
      attachments: [...before.attachments, ...attachments],
    })
  }

  /** Without a text, forgets it. */
  keepSummary(session: string, text: string | undefined): void {
    const { [session]: _, ...others } = this.getSnapshot().summaries
    this.update({ summaries: text ? { ...others, [session]: text } : others })
  }

  /** Puts the question that was being sent back in its place, above what has been typed since. */
  takeBack(): void {
    const { sending } = this.getSnapshot()
    if (!sending) return
    const since = this.take(sending.composing)
    this.change(sending.composing, sending.question)
    this.add(sending.composing, since)
    this.update({ sending: undefined })
  }
}
