/** What can be done to a node. Buttons, menus, keys and the list of keys all read this table. */

import {
  type Icon,
  IconBrowseOutlineRegular,
  IconCopyOutlineRegular,
  IconDownloadOutlineRegular,
  IconEditOutlineRegular,
  IconGlobeOutlineRegular,
  IconListPenOutlineRegular,
  IconNewChatOutlineRegular,
  IconRefreshOutlineRegular,
  IconStopFillRegular,
  IconTrashOutlineRegular,
  writeClipboard,
} from '@deepseek-ai/dsh-client-ui-primitives'
import { deepSearch } from '../../../kit/links.ts'
import { IconFollowUp } from '../icons.tsx'
import type { Desk } from '../state/controller.ts'
import type { Node } from '../state/nodes.ts'

export interface Command {
  /** As `KeyboardEvent.key` has it, in either case. */
  key: string
  icon: Icon
  applies(node: Node): boolean
  run(desk: Desk, node: Node, language: string): unknown
}

const isLast = ({ line, turn }: Node): boolean => turn !== undefined && turn === line.turns.at(-1)
const inBranch = ({ line }: Node): boolean => line.from !== null
const textOf = ({ kind, turn }: Node): string => (kind === 'head' ? '' : (turn?.[kind] ?? ''))

export const COMMANDS = {
  followUp: {
    key: 'A',
    icon: IconFollowUp,
    applies: ({ turn }) => turn?.status === 'completed',
    run: (desk, node) => {
      const passage = passageOf(desk)
      desk.compose('followUp', node, passage?.node === node ? passage.quote : undefined)
    },
  },
  continue: {
    key: 'C',
    icon: IconNewChatOutlineRegular,
    applies: (node) => isLast(node) && node.line.canContinue,
    run: (desk, node) => desk.compose('continue', node),
  },
  stop: {
    key: 'S',
    icon: IconStopFillRegular,
    applies: ({ turn }) => turn?.status === 'running',
    run: (desk, node) => desk.stop(node),
  },
  retry: {
    key: 'R',
    icon: IconRefreshOutlineRegular,
    applies: (node) => isLast(node) && node.line.canRetry,
    run: (desk, node) => desk.retry(node),
  },
  read: {
    key: 'Enter',
    icon: IconBrowseOutlineRegular,
    applies: () => true,
    run: (desk, node) => {
      desk.board.select(node)
      desk.update({ reading: node.line.session })
    },
  },
  research: {
    key: 'D',
    icon: IconGlobeOutlineRegular,
    applies: ({ line, turn }) =>
      isOffered('research') && !line.missing && Boolean(turn?.answer) && turn?.status !== 'running',
    run: (desk, node) => desk.research(node),
  },
  edit: {
    key: 'E',
    icon: IconEditOutlineRegular,
    applies: ({ turn }) => Boolean(turn?.question),
    run: (desk, node) => desk.compose('edit', node),
  },
  copy: {
    key: 'Y',
    icon: IconCopyOutlineRegular,
    applies: (node) => textOf(node) !== '',
    run: (_desk, node) => writeClipboard(textOf(node)),
  },
  exportPath: {
    key: 'X',
    icon: IconDownloadOutlineRegular,
    applies: () => true,
    run: (desk, node, language) => desk.export(language, node),
  },
  rename: {
    key: 'N',
    icon: IconEditOutlineRegular,
    applies: inBranch,
    run: (desk, { line }) => desk.update({ renaming: line.session }),
  },
  bringBack: {
    key: 'B',
    icon: IconListPenOutlineRegular,
    applies: (node) => inBranch(node) && node.line.turns.some(({ answer }) => answer),
    run: (desk, node) => desk.bringBack(node),
  },
  delete: {
    key: 'Delete',
    icon: IconTrashOutlineRegular,
    applies: inBranch,
    run: (desk, { line }) => desk.update({ deleting: line.session, refusal: undefined }),
  },
} satisfies Record<string, Command>

export type CommandName = keyof typeof COMMANDS

export const COMMAND_NAMES = Object.keys(COMMANDS) as CommandName[]

/** False for a command that leads to a part of Fathom which has not started. */
export function isOffered(name: string): boolean {
  return name !== 'research' || deepSearch.getSnapshot() !== undefined
}

export function applies(name: CommandName, node: Node): boolean {
  const command: Command = COMMANDS[name]
  return command.applies(node)
}

export function run(name: CommandName, desk: Desk, node: Node, language: string): void {
  const command: Command = COMMANDS[name]
  if (command.applies(node)) command.run(desk, node, language)
}

/** The selected text, if it is all in one question or answer. */
export function passageOf(desk: Desk): { node: Node; quote: string; range: Range } | undefined {
  const selection = getSelection()
  const quote = String(selection).trim()
  if (!selection || !quote) return undefined
  const range = selection.getRangeAt(0)
  const { startContainer: start } = range
  const text = (start instanceof Element ? start : start.parentElement)?.closest('[data-quotable]')
  const node = desk.board.node(text?.getAttribute('data-quotable'))
  // A triple click on the last paragraph selects up to the start of whatever follows.
  const isInside = text?.closest('article, [role=treeitem]')?.contains(range.endContainer)
  return node && isInside ? { node, quote, range } : undefined
}
