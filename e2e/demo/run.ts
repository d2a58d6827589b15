/** `cargo xtask run`: the real host with Fathom and a sample history, until Ctrl+C. */

import { spawn } from 'node:child_process'
import { WebHost } from '../rig/host.ts'
import type { Script } from '../rig/model.ts'
import { interrupted } from '../rig/processes.ts'
import { seed } from '../rig/seed.ts'
import { grow, SAMPLE_BRANCHES } from './branches.ts'
import { SAMPLE_HISTORY } from './history.ts'
import { NOTICE, playBack } from './research.ts'

/** The pause before each scripted reply and page, so that a run can be watched. */
const PACE_MS = 900

/** Searches the history for whatever is asked, and shows what a model would have been given. */
const searchForThePrompt: Script = ({ prompt, results: [result], tools }) => {
  const note = '*This is a scripted model. Set `DEEPSEEK_API_KEY` to talk to a real one.*'
  if (result) return `${note}\n\n\`${result.name}\` returned:\n\n~~~~text\n${result.text}\n~~~~`
  if (!tools.includes('super_search')) return note
  const query = prompt.split('\n')[0]
  return { calls: [{ name: 'super_search', input: { query, workspace: 'all' } }] }
}

/** Not left to the host, whose scratch home would give the browser a blank profile. */
function openInBrowser(url: string): void {
  const openers: Record<string, string[]> = {
    darwin: ['open'],
    win32: ['rundll32', 'url.dll,FileProtocolHandler'],
  }
  const [program = 'xdg-open', ...args] = openers[process.platform] ?? []
  spawn(program, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => console.log('No browser could be started: open the address yourself.'))
    .unref()
}

const stop = interrupted()
const apiKey = process.env.DEEPSEEK_API_KEY || undefined
// A key may be meant for a gateway, so the addresses that go with it are kept.
const own = Object.entries(process.env).filter(([name]) => name.startsWith('DEEPSEEK_'))
const env = apiKey ? Object.fromEntries(own) : { FATHOM_RESEARCH_NOTICE: NOTICE }
const host = await WebHost.start({ apiKey, env: env as Record<string, string> })
try {
  for (const conversation of SAMPLE_HISTORY) {
    const session = await seed(host, conversation)
    // A real model would be paid for these, and would not keep to the script.
    if (!apiKey) await grow(host, { session, turn: 0 }, SAMPLE_BRANCHES[conversation.title] ?? [])
  }
  const script = playBack(host.sandbox.services)
  script.chat = searchForThePrompt
  script.latencyMs = PACE_MS
  await host.halt()
  await host.boot({ probe: false })

  const model = apiKey
    ? 'DeepSeek, with your DEEPSEEK_API_KEY'
    : 'scripted, because DEEPSEEK_API_KEY is not set. It searches the history for what you type'
  const research = apiKey
    ? ''
    : '\nOpen Research and enter any topic to watch a model-written run on a made-up town.'
  console.log(`
DSH with Fathom: ${host.loginUrl}
Model:           ${model}
Home:            ${host.sandbox.home} (a sample, removed when you stop)

Press Ctrl/Cmd+Shift+K in the page and try "pool timeout" or "缓存".${research}
In shop-api, open "Checkout fails under load" and its Tree View for branches. Ctrl+C stops.`)
  if (!process.argv.includes('--no-open')) openInBrowser(host.loginUrl)
  await stop
} finally {
  await host.stop()
}
