/** Each way to install, from a copy of the checkout that is a git repository of its own. */

import { execFileSync } from 'node:child_process'
import { appendFileSync, cpSync, existsSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { version } from '../package.json'
import { launchBrowser, openTab } from './rig/browser.ts'
import { SearchDialog } from './rig/dialog.ts'
import { WebHost } from './rig/host.ts'
import { callTool } from './rig/model.ts'
import { FIXTURES, provided, ROOT } from './rig/paths.ts'
import { ONLINE, Sandbox } from './rig/sandbox.ts'

const copy = mkdtempSync(join(tmpdir(), 'fathom-checkout-'))
const url = pathToFileURL(copy).href
const history = join(FIXTURES, 'home')

/** The developer's toolchains and registries, and a release build that takes a tenth of the time. */
const toolchain = {
  ...ONLINE,
  CARGO_HOME: join(homedir(), '.cargo'),
  RUSTUP_HOME: join(homedir(), '.rustup'),
  npm_config_userconfig: join(homedir(), '.npmrc'),
  npm_config_cache: join(homedir(), '.npm'),
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) =>
      /^(CARGO|RUSTUP|NPM_CONFIG|NODE_EXTRA)_/i.test(name),
    ),
  ),
  CARGO_TARGET_DIR: join(ROOT, 'target/install'),
  CARGO_PROFILE_RELEASE_OPT_LEVEL: '0',
  CARGO_PROFILE_RELEASE_LTO: 'off',
}

beforeAll(() => {
  const git = (cwd: string, ...args: string[]) =>
    execFileSync('git', args, { cwd, encoding: 'utf8' })
  const files = git(ROOT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
  for (const file of files.split('\0').filter((file) => file && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, file), join(copy, file))
  }
  git(copy, 'init', '--quiet')
  git(copy, 'add', '--all')
  git(copy, '-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Copy')
})
afterAll(() => rmSync(copy, { recursive: true, force: true }))

async function succeed(sandbox: Sandbox, args: string[], program?: string) {
  const { status, stdout, stderr } = await sandbox.run(args, program)
  expect(status, stdout + stderr).toBe(0)
  return stdout
}

/** A home with a history and no Fathom, and a host for it that is not running. */
async function emptyHost(env: typeof ONLINE) {
  const host = await WebHost.start({ history, plugins: [], env })
  onTestFinished(() => host.stop())
  expect((await host.fetch('/api/fathom/workspaces')).status).toBe(404)
  await host.halt()
  return host
}

async function expectSearch(host: WebHost) {
  await host.boot()
  await host.newSession()
  const browser = await launchBrowser()
  onTestFinished(() => browser.close())
  const { page, errors } = await openTab(browser, host)
  const dialog = new SearchDialog(page)
  await dialog.open()
  await dialog.search('webhook')
  expect(await dialog.titles()).not.toEqual([])
  expect([...errors, ...(await host.json('/api/fathom/notices'))]).toEqual([])
}

test('cargo xtask install puts Fathom into a profile of the user’s DSH', async () => {
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'), 'junction')
  const host = await emptyHost(toolchain)
  const xtask = ['run', '-q', '--manifest-path', join(copy, 'xtask/Cargo.toml'), '--']
  const said = await succeed(host.sandbox, [...xtask, 'install', '--profile', 'web'], 'cargo')
  expect(said).toContain(`profile web of ${host.sandbox.home}`)
  await expectSearch(host)
})

test('the package from that build installs on a machine without Rust', async () => {
  const hasRust = (dir: string) => ['cargo', 'rustc'].some((name) => existsSync(join(dir, name)))
  const dirs = (process.env.PATH ?? '').split(delimiter).filter((dir) => !hasRust(dir))
  const sandbox = await Sandbox.create('headless', {
    history,
    plugins: [join(copy, 'dist', `dsh-fathom-${version}.tgz`)],
    env: { PATH: [join(ROOT, 'node_modules/.bin'), ...dirs].join(delimiter) },
  })
  onTestFinished(() => sandbox.remove())
  rmSync(join(copy, 'dist'), { recursive: true })
  const { model } = sandbox.services
  model.script = callTool('super_search', { query: 'webhook', workspace: 'all' })
  await succeed(sandbox, ['--profile', 'headless', 'Look it up.'], provided('DSH'))
  expect(model.requests.flatMap(({ results }) => results)).toMatchObject([
    { isError: false, text: expect.stringContaining('session-') },
  ])
})

test('dsh plugin add builds it from a git URL, once the build is approved', async () => {
  const host = await emptyHost(toolchain)
  const add = ['plugin', '--profile', 'web', 'add', `git+${url}`]
  const refused = await host.sandbox.run(add)
  expect(refused.status).not.toBe(0)
  const key = /dsh-fathom@git\S+#\w+/.exec(refused.stdout + refused.stderr)?.[0]
  const workspace = join(host.sandbox.home, 'profiles/web/pnpm-workspace.yaml')
  appendFileSync(workspace, `allowBuilds:\n  "${key}": true\n`)
  await succeed(host.sandbox, add)
  await expectSearch(host)
})

test('cargo install gives the command line from a git URL', async () => {
  const sandbox = await Sandbox.create('headless', { history, plugins: [], env: toolchain })
  onTestFinished(() => sandbox.remove())
  const root = sandbox.folder('cargo')
  await succeed(sandbox, ['install', '--locked', '--git', url, '--root', root, 'fathom'], 'cargo')
  const found = await succeed(sandbox, ['search', '--json', 'webhook'], join(root, 'bin/fathom'))
  expect(JSON.parse(found).results).not.toEqual([])
})
