/** The search dialog, as a user finds its parts: by role and name. */

import type { Locator, Page } from 'playwright-core'

export class SearchDialog {
  readonly root: Locator
  readonly query: Locator
  readonly options: Locator
  readonly selected: Locator
  readonly preview: Locator

  constructor(readonly page: Page) {
    this.root = page.getByRole('dialog', { name: /^(Search history|搜索历史)$/ })
    this.query = this.root.getByRole('combobox')
    this.options = this.root.getByRole('option')
    this.selected = this.root.getByRole('option', { selected: true })
    this.preview = this.root.getByRole('region', { name: /^(Preview|预览)$/ })
  }

  /** Opens it afresh from the sidebar. */
  async open(): Promise<void> {
    await this.close()
    await this.page.getByRole('button', { name: /^(Search history|搜索历史)$/ }).click()
    await this.query.waitFor()
  }

  async close(): Promise<void> {
    if (await this.root.isVisible())
      await this.root.getByRole('button', { name: /^(Close|关闭)$/ }).click()
  }

  /** Replaces the query, and waits for the results of that very query. */
  async search(query: string): Promise<void> {
    await this.query.fill(query)
    await this.root.locator(`[data-query=${JSON.stringify(query)}]`).waitFor()
  }

  /** Picks an item from one of the filters' menus. */
  async pick(filter: string, item: string): Promise<void> {
    await this.root.getByRole('button', { name: `${filter}:` }).click()
    await this.page.getByRole('menuitem', { name: item, exact: true }).click()
  }

  /** The titles of the conversations listed. */
  async titles(): Promise<string[]> {
    await this.root.locator('.fathom-rest').waitFor({ state: 'detached' })
    return this.root.locator('.fathom-title').allTextContents()
  }

  /** The words that are marked in the preview or the chat, and can be seen without scrolling. */
  visibleMarks(where: 'preview' | 'chat' | 'report'): Promise<string[]> {
    return this.page.evaluate((name) => {
      const ranges = [...(CSS.highlights.get(name) ?? [])] as Range[]
      const isOnTop = (range: Range): boolean => {
        const { x, y, width, height } = range.getBoundingClientRect()
        const top = document.elementFromPoint(x + width / 2, y + height / 2)
        return width > 0 && top?.contains(range.startContainer) === true
      }
      return ranges.filter(isOnTop).map(String)
    }, `fathom-${where}`)
  }
}
