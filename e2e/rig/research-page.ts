/** The research page, as a user finds its parts: by role and name. And its routes. */

import { setTimeout as sleep } from 'node:timers/promises'
import type { Locator, Page } from 'playwright-core'
import type { ResearchMethods, RunCard, RunRequest } from '../../plugin/src/wire/research.ts'
import type { WebHost } from './host.ts'

/** Calls one of the page's routes. */
export function ask<M extends keyof ResearchMethods>(
  host: WebHost,
  method: M,
  params: ResearchMethods[M]['params'],
): Promise<ResearchMethods[M]['result']> {
  return host.json(`/api/fathom/research/${method}`, params)
}

/** Starts a run as the page would, a deep search by default, and waits until it has finished. */
export async function finishedRun(host: WebHost, request: RunRequest): Promise<RunCard> {
  let { card } = await ask(host, 'start', { kind: 'deepsearch', ...request })
  while (card.status === 'running') {
    await sleep(100)
    card = (await ask(host, 'state', { dir: card.dir })).card
  }
  if (card.status !== 'finished') throw new Error(`The run is ${card.status}: ${card.error}`)
  return card
}

/** Something for a script to wait for, until the test opens it. */
export function gate(): { opened: Promise<undefined>; open(): void } {
  let open = (): void => {}
  const opened = new Promise<undefined>((resolve) => {
    open = () => resolve(undefined)
  })
  return { opened, open }
}

interface Dragged {
  files?: string[]
  link?: string
  text?: string
}

export class ResearchPage {
  readonly root: Locator
  /** The left sidebar's entry. */
  readonly entry: Locator
  /** The text of the report that is open. */
  readonly body: Locator
  readonly storedPage: Locator

  constructor(readonly page: Page) {
    this.root = page.locator('.fathom-r-page')
    this.entry = page.getByRole('navigation').getByRole('button', { name: /^(Research|调研)$/ })
    this.body = this.root.locator('.fathom-r-reader .fathom-r-body')
    this.storedPage = this.root.getByRole('complementary')
  }

  /** Opens the full page at a tab's own screen. */
  async open(tab = 'Deep search'): Promise<void> {
    if (!(await this.root.and(this.page.locator('[data-full=true]')).isVisible()))
      await this.entry.click()
    // The second click leaves the run that the tab may have open.
    await this.root.getByRole('tab', { name: tab }).dblclick()
  }

  /** Opens a conversation from the left sidebar, unfolding workspaces to find it. */
  async openConversation(id: string): Promise<void> {
    const row = this.page.locator(`[data-row-key="session:${id}"]`)
    const folded = this.page.getByRole('treeitem', { expanded: false }).first()
    while (!(await row.isVisible())) {
      await row.or(folded).first().waitFor()
      if (!(await row.isVisible())) await folded.click()
    }
    await row.click()
    await this.page.locator(`[data-conversation-session="${id}"]`).first().waitFor()
  }

  button(name: string, within = this.root): Locator {
    return within.getByRole('button', { name, exact: true })
  }

  field(name: string): Locator {
    return this.root.getByRole('textbox', { name, exact: true })
  }

  /** A run's card in a list, a researcher's, or a report. */
  card(title: string): Locator {
    return this.root.getByRole('article', { name: title })
  }

  /** Picks an item from the menu of the button whose name begins so. */
  async pick(menu: string, item: string, within = this.root): Promise<void> {
    await within
      .getByRole('button', { name: new RegExp(`^${menu}`) })
      .and(this.page.locator('[aria-haspopup]'))
      .click()
    await this.page.getByRole('menuitem', { name: item, exact: true }).click()
  }

  /** A row in the form's list of reference files. */
  file(name: string): Locator {
    return this.root.getByRole('listitem', { name, exact: true })
  }

  /** Opens the file picker by the keyboard, and picks these. */
  async pickFiles(paths: string[], button = 'Add files'): Promise<void> {
    const [picker] = await Promise.all([
      this.page.waitForEvent('filechooser'),
      this.button(button).press('Enter'),
    ])
    await picker.setFiles(paths)
  }

  /** Drags files, folders or links from outside the browser over the page. The result drops them. */
  async drag({ files = [], link, text }: Dragged): Promise<() => Promise<void>> {
    const browser = await this.page.context().newCDPSession(this.page)
    const { x = 0, y = 0, width = 0 } = (await this.root.boundingBox()) ?? {}
    const items = Object.entries({ 'text/uri-list': link, 'text/plain': text }).flatMap(
      ([mimeType, data]) => (data ? { mimeType, data } : []),
    )
    const data = { items, files, dragOperationsMask: 1 }
    const send = (type: 'dragEnter' | 'dragOver' | 'drop'): Promise<unknown> =>
      browser.send('Input.dispatchDragEvent', { type, data, x: x + width / 2, y: y + 200 })
    await send('dragEnter')
    await send('dragOver')
    return async () => {
      await send('drop')
      await browser.detach()
    }
  }

  /** Presses a button of the dialog that asks before something is done. */
  async confirm(name: string): Promise<void> {
    await this.button(name, this.page.getByRole('dialog')).click()
  }

  /** Types a topic on the Deep search tab, and presses Enter. */
  async start(topic: string): Promise<void> {
    await this.field('Topic').fill(topic)
    await this.field('Topic').press('Enter')
  }

  /** Waits until the open run's status reads so. */
  async status(text: string): Promise<void> {
    await this.root.locator('.fathom-r-bar').getByRole('status').getByText(text).waitFor()
  }
}
