/** Chromium, logged in to a host and cut off from every other address. */

import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core'
import type { WebHost } from './host.ts'
import { provided } from './paths.ts'

export interface Tab {
  page: Page
  /** Uncaught errors in the page. */
  errors: string[]
  /** Addresses outside the host that the page tried to reach. None of them was reached. */
  foreignRequests: string[]
}

export interface TabOptions extends BrowserContextOptions {
  /** What `navigator.platform` says, which decides the host's shortcuts. */
  platform?: 'Linux x86_64' | 'Win32' | 'MacIntel'
}

export function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: provided('CHROMIUM'),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
    ],
  })
}

/** Opens the host's page in a new browser profile, and waits for its sidebar. */
export async function openTab(
  browser: Browser,
  host: WebHost,
  { platform = 'Linux x86_64', ...options }: TabOptions = {},
): Promise<Tab> {
  const context = await browser.newContext({
    locale: 'en-US',
    viewport: { width: 1440, height: 900 },
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  })
  context.setDefaultTimeout(60_000)
  await context.addInitScript(`
    Object.defineProperty(navigator, 'platform', { value: ${JSON.stringify(platform)} })
    Object.defineProperty(navigator, 'userAgentData', { value: undefined })
    // tsx wraps named functions, those given to page.evaluate too, in calls of __name.
    globalThis.__name = (named) => named`)
  const tab: Tab = { page: await context.newPage(), errors: [], foreignRequests: [] }
  tab.page.on('pageerror', (error) => tab.errors.push(error.stack ?? error.message))
  context.on('request', (request) => {
    const url = request.url()
    if (url.startsWith('http') && new URL(url).origin !== host.origin) tab.foreignRequests.push(url)
  })
  await tab.page.goto(host.loginUrl)
  await tab.page.locator('[data-slot="sidebar.footer.action"]').waitFor({ state: 'attached' })
  return tab
}
