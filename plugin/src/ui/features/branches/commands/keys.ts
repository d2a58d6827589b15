/** The keyboard. The focus stays on the canvas, which names the selected node as its active one. */

import type { KeyboardEvent } from 'react'
import type { Desk } from '../state/controller.ts'
import { foldedBy, isBranchHead, lastOf, type Node } from '../state/nodes.ts'
import type { Board } from '../state/view-state.ts'
import { COMMAND_NAMES, COMMANDS, run } from './commands.ts'

export const ZOOM_STEP = 1.25
export const FIND_ID = 'fathom-tree-find'

/** Does what a key means, and says whether it meant anything. */
export function press(desk: Desk, event: KeyboardEvent, language: string): boolean {
  const { board } = desk
  const { selected } = board.getSnapshot()
  const target = event.target as Element
  // React also hands on the keys of menus and dialogs, which are elsewhere in the document.
  const isOurs = event.currentTarget.contains(target) && !target.closest('input, textarea')
  if (!isOurs || event.ctrlKey || event.metaKey || event.defaultPrevented) return false
  if (target.closest('button, a') && ['Enter', ' '].includes(event.key)) return false
  if (target.closest('[aria-expanded=true][aria-haspopup]')) return false

  const key = event.key === 'Backspace' ? 'delete' : event.key.toLowerCase()
  const move = selected && target.closest('.fathom-tree-stage') && MOVES[key]
  if (move) {
    const next = move(board, selected, event.altKey || event.shiftKey)
    if (next) board.select(next)
    if (next) board.show(next)
    desk.canvas?.focus()
    return true
  }
  if (event.altKey) return false
  const command = COMMAND_NAMES.find((name) => COMMANDS[name].key.toLowerCase() === key)
  if (command && selected) run(command, desk, selected, language)
  else VIEW_KEYS[key]?.(desk)
  return command !== undefined || key in VIEW_KEYS
}

type Move = (board: Board, from: Node, deep: boolean) => Node | undefined

const isOpen = (board: Board, { id }: Node): boolean => board.getSnapshot().open.has(id)
const headOf = (board: Board, { line }: Node): Node | undefined => board.node(line.session)
const toggle: Move = (board, node, deep) => {
  if (foldedBy(node).length > 0) board.toggle(node, deep)
  return undefined
}

function sibling(head: Node | undefined, step: 1 | -1): Node | undefined {
  return head?.parent?.branches[head.parent.branches.indexOf(head) + step]
}

const MOVES: Record<string, Move | undefined> = {
  arrowdown: (board, from) =>
    (isBranchHead(from) && !isOpen(board, from) ? undefined : from.next) ??
    sibling(headOf(board, from), 1),
  arrowup: (board, from) => {
    const above = isBranchHead(from) ? sibling(from, -1) : undefined
    return above && isOpen(board, above) ? lastOf(above) : (above ?? from.parent)
  },
  arrowright: (board, from, deep) => {
    const hidden = foldedBy(from)
    return isOpen(board, from) && !deep ? hidden[0] : toggle(board, from, deep)
  },
  arrowleft: (board, from) => {
    if (isOpen(board, from) && foldedBy(from).length > 0) return toggle(board, from, false)
    return isBranchHead(from) ? from.parent : from.line.from ? headOf(board, from) : undefined
  },
  ' ': toggle,
  home: (board) => board.root,
  end: (board, from) => (isBranchHead(from) && !isOpen(board, from) ? undefined : lastOf(from)),
}

const VIEW_KEYS: Record<string, ((desk: Desk) => void) | undefined> = {
  '/': () => document.getElementById(FIND_ID)?.focus(),
  '?': (desk) => desk.update({ showsKeys: true }),
  '+': ({ board }) => board.zoomBy(ZOOM_STEP),
  '=': ({ board }) => board.zoomBy(ZOOM_STEP),
  '-': ({ board }) => board.zoomBy(1 / ZOOM_STEP),
  '0': ({ board }) => board.fit(),
  '1': ({ board }) => board.zoomBy(1 / board.camera.getSnapshot().zoom),
  f: ({ board }) => board.toggleFocus(),
  z: ({ board }) => board.close(),
  escape: (desk) => {
    const { composing, reading } = desk.getSnapshot()
    if (composing || reading) desk.dismiss(composing ? 'composing' : 'reading')
    else if (desk.board.getSnapshot().focused) desk.board.toggleFocus()
    else desk.update({ marks: [] })
  },
}
