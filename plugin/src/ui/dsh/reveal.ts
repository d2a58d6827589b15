/**
 * Scrolls the host's chat to a message and marks words in it.
 *
 * The host has no API for this, so it goes through attributes that the host does not promise to
 * keep. Should they change, the conversation is still open, only at its end.
 */

import type { Hit, SessionInfo } from '../../wire/search.ts'
import { findWords, highlight } from '../kit/highlight.ts'
import { locate } from './locate.ts'
import { conversationElement, selectChatTab } from './tabs.ts'
import type { Context } from './types.ts'

/** The first format whose `seq` numbers the host shows unchanged. */
const CURRENT_FORMAT = 4
/** How long a conversation may take to load. */
const TIMEOUT_MS = 30_000
/** The chat snaps back to its end while it lays out, so we hold the row until it is this still. */
const STILL_FRAMES = 15
const MAX_FRAMES = 300

let current = new AbortController()

/** Ends the last reveal, and takes its marks away. */
export function endReveal(): void {
  current.abort()
}

/** Shows `hit` in its session, which must be the open one. */
export async function revealInChat(
  ctx: Context<'sessions' | 'uiConversation'>,
  { sessionId, format }: SessionInfo,
  hit: Hit,
): Promise<void> {
  endReveal()
  current = new AbortController()
  const { signal } = current
  const deadline = performance.now() + TIMEOUT_MS
  const waiting = (): boolean => !signal.aborted && performance.now() < deadline
  const sameSeq = format >= CURRENT_FORMAT
  // The marks last until the user turns to something else.
  addEventListener('pointerdown', endReveal, { signal, capture: true })
  let hasTyped = false
  const onKeyDown = ({ key, repeat }: KeyboardEvent): void => {
    hasTyped ||= !repeat
    if (key === 'Escape') endReveal()
  }
  addEventListener('keydown', onKeyDown, { signal, capture: true })

  const row = await ctx.sessions.using(sessionId, { source: 'fathom' }, async (reference) => {
    const binding = await reference.ready
    const chat = ctx.uiConversation.binding(binding).target('chat')
    const outline = ctx.sessions.list.getSnapshot().byId[sessionId]?.projectionValues?.turnOutline
    const turnStart = outline?.find(({ turn }) => turn === hit.turn)?.seq
    while (waiting()) {
      // This does nothing once that much is loaded, or while the host loads something else.
      await binding.session.loadThrough(turnStart ?? (sameSeq ? hit.seq : 0))
      await nextFrame()
      const scope = conversationElement(sessionId)
      selectChatTab()
      const snapshot = chat.getSnapshot()
      const node = snapshot && locate(snapshot, hit, sameSeq)
      const row = node && scope && rowOf(scope, node.key, hit)
      if (row) return row
    }
    return undefined
  })
  if (!row || signal.aborted) return

  signal.addEventListener('abort', highlight('fathom-chat', row, hit.words))
  await keepInView(row, hit, signal)
  if (!hasTyped && !signal.aborted) focus(row)
}

/** So that a screen reader reads the message, and the keys go on from there. */
function focus(row: HTMLElement): void {
  row.tabIndex = -1
  row.addEventListener('blur', () => row.removeAttribute('tabindex'), { once: true })
  row.focus({ preventScroll: true })
}

/** A step that both reasons and answers has a row for each, under one key. */
function rowOf(scope: Element, key: string, hit: Hit): HTMLElement | undefined {
  const rows = [...scope.querySelectorAll<HTMLElement>(`[data-chat-node-key="${CSS.escape(key)}"]`)]
  return rows.at(hit.role === 'reasoning' ? 0 : -1)
}

/** Unfolds the row and keeps its first marked word in view until the page has settled. */
async function keepInView(row: HTMLElement, hit: Hit, ended: AbortSignal): Promise<void> {
  const userScrolled = new AbortController()
  const signal = AbortSignal.any([ended, userScrolled.signal])
  for (const type of ['wheel', 'touchstart']) {
    addEventListener(type, () => userScrolled.abort(), { signal, passive: true })
  }
  // What the browser's own Find sends. It also tells the chat to stop following its end.
  row.dispatchEvent(new Event('beforematch', { bubbles: true }))
  if (hit.role !== 'user' && hit.role !== 'assistant') {
    row.querySelector<HTMLElement>('[aria-expanded=false]')?.click()
  }

  let settledTop = Number.NaN
  for (let frame = 0, still = 0; frame < MAX_FRAMES && still < STILL_FRAMES; frame++) {
    if (signal.aborted || !row.isConnected) return
    const folded = row.closest('[hidden=until-found]')
    folded?.dispatchEvent(new Event('beforematch', { bubbles: true }))
    const word = findWords(row, hit.words).find((range) => range.getClientRects().length > 0)
    const top = (): number => (word ?? row).getBoundingClientRect().top
    if (folded || Math.abs(top() - settledTop) >= 1 || frame === 0) {
      centre(row, word)
      settledTop = top()
      still = 0
    } else {
      still++
    }
    await nextFrame()
  }
  userScrolled.abort()
}

/** Centres a row that fits on the screen, and otherwise the word in it. */
function centre(row: HTMLElement, word: Range | undefined): void {
  const fits = row.offsetHeight < innerHeight / 2
  if (fits) row.scrollIntoView({ block: 'center', behavior: 'instant' })
  else if (!word) row.scrollIntoView({ block: 'start', behavior: 'instant' })
  if (word) scrollToRange(word, row, fits)
}

/** Centres `range` in each box that scrolls it: only those inside `row`, if `within`. */
function scrollToRange(range: Range, row: HTMLElement, within: boolean): void {
  for (let box = range.startContainer.parentElement; box; box = box.parentElement) {
    if (within && box === row) return
    if (!/auto|scroll/.test(getComputedStyle(box).overflowY)) continue
    const { top, height } = box.getBoundingClientRect()
    box.scrollBy({ top: range.getBoundingClientRect().top - top - height / 2, behavior: 'instant' })
  }
}

function nextFrame(): Promise<unknown> {
  return new Promise(requestAnimationFrame)
}
