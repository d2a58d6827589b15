/** What can be done to a node. Buttons, menus, keys and the list of keys all read this table. */

import {
  type Icon,
  IconBranchOutlineRegular,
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
import { selectedText } from '../../../kit/selection.ts'
import { IconColumns, IconFollowUp, IconResume } from '../icons.tsx'
import type { TreeController } from '../state/controller.ts'
import { hasEnded, type Node, textsOf } from '../state/nodes.ts'

export interface Command {
  /** As `KeyboardEvent.key` has it, in either case. */
  key: string
  icon: Icon
  applies(node: Node): boolean
  run(controller: TreeController, node: Node, language: string): unknown
}

const isLast = ({ line, turn }: Node): boolean => turn !== undefined && turn === line.turns.at(-1)
const inBranch = ({ line }: Node): boolean => line.from !== null
const textOf = ({ kind, turn }: Node): string =>
  kind === 'question' ? (turn?.question ?? '') : textsOf(turn).join('\n\n')
const hasAnswer = ({ line }: Node): boolean => line.turns.some(({ answer }) => answer)

export const COMMANDS = {
  followUp: {
    key: 'A',
    icon: IconFollowUp,
    applies: hasEnded,
    run: (controller, node) => {
      const passage = passageOf(controller)
      controller.asker.compose('followUp', node, passage?.node === node ? passage.quote : undefined)
    },
  },
  continue: {
    key: 'C',
    icon: IconNewChatOutlineRegular,
    applies: (node) => isLast(node) && node.line.canContinue,
    run: (controller, node) => controller.asker.compose('continue', node),
  },
  resume: {
    key: 'G',
    icon: IconResume,
    applies: (node) => isLast(node) && node.turn?.cutOff === true,
    run: (controller, node) => controller.asker.resume(node),
  },
  stop: {
    key: 'S',
    icon: IconStopFillRegular,
    applies: ({ turn }) => turn?.status === 'running',
    run: (controller, node) => controller.stop(node),
  },
  retry: {
    key: 'R',
    icon: IconRefreshOutlineRegular,
    applies: (node) => isLast(node) && node.line.canRetry,
    run: (controller, node) => controller.asker.retry(node),
  },
  read: {
    key: 'Enter',
    icon: IconBrowseOutlineRegular,
    applies: () => true,
    run: (controller, node) => {
      controller.viewState.select(node)
      controller.update({ reading: node.line.session, comparing: undefined })
    },
  },
  compare: {
    key: 'V',
    icon: IconColumns,
    applies: ({ line }) => line.size.branches > 0,
    run: (controller, node) => controller.compare(node),
  },
  research: {
    key: 'D',
    icon: IconGlobeOutlineRegular,
    applies: ({ line, turn }) =>
      isOffered('research') && !line.missing && Boolean(turn?.answer) && turn?.status !== 'running',
    run: (controller, node) => controller.research(node),
  },
  edit: {
    key: 'E',
    icon: IconEditOutlineRegular,
    applies: ({ turn }) => Boolean(turn?.question || turn?.attachments),
    run: (controller, node) => controller.asker.compose('edit', node),
  },
  copy: {
    key: 'Y',
    icon: IconCopyOutlineRegular,
    applies: (node) => textOf(node) !== '',
    run: (_controller, node) => writeClipboard(textOf(node)),
  },
  exportPath: {
    key: 'X',
    icon: IconDownloadOutlineRegular,
    applies: () => true,
    run: (controller, node, language) => controller.export(language, node),
  },
  rename: {
    key: 'N',
    icon: IconEditOutlineRegular,
    applies: inBranch,
    run: (controller, { line }) => controller.update({ renaming: line.session }),
  },
  bringBack: {
    key: 'B',
    icon: IconListPenOutlineRegular,
    applies: (node) => inBranch(node) && hasAnswer(node),
    run: (controller, { line }) => controller.bringBack(line.session),
  },
  promote: {
    key: 'P',
    icon: IconBranchOutlineRegular,
    applies: ({ line }) => line.canPromote,
    run: (controller, node) => controller.promote(node),
  },
  delete: {
    key: 'Delete',
    icon: IconTrashOutlineRegular,
    applies: inBranch,
    run: (controller, { line }) =>
      controller.update({ deleting: line.session, lastError: undefined }),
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

export function run(
  name: CommandName,
  controller: TreeController,
  node: Node,
  language: string,
): void {
  const command: Command = COMMANDS[name]
  if (command.applies(node)) command.run(controller, node, language)
}

/** The selected text, if it is all in one question or answer. */
export function passageOf(
  controller: TreeController,
): { node: Node; quote: string; range: Range } | undefined {
  const selection = getSelection()
  if (!selection || selection.isCollapsed) return undefined
  const range = selection.getRangeAt(0)
  const { startContainer: start } = range
  const text = (start instanceof Element ? start : start.parentElement)?.closest('[data-quotable]')
  const node = controller.viewState.node(text?.getAttribute('data-quotable'))
  // A triple click on the last paragraph selects up to the start of whatever follows.
  const isInside = text?.closest('article, [role=treeitem]')?.contains(range.endContainer)
  const quote = node && isInside && selectedText()
  return quote ? { node, quote, range } : undefined
}
