/** A scratch DSH home with the packed plugin installed, and the scripted services around it. */

import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { rename } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, delimiter, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { provided, ROOT } from './paths.ts'
import { Services } from './services.ts'

export type Profile = 'web' | 'headless' | 'sdk'

export interface SandboxOptions {
  /** A DSH home whose sessions and workspaces are copied in. */
  history?: string
  /** Fathom's settings at the start. */
  settings?: Record<string, unknown>
  /** More rows for the profile's patch file. */
  rows?: (sandbox: Sandbox) => object[]
  /**
   * What to install, in this order. By default the profile is a copy of one with the packed plugin,
   * on which `dsh plugin` cannot be run.
   */
  plugins?: string[]
  env?: Record<string, string | undefined>
  /** Use the real model and web, with this key. Never in tests. */
  apiKey?: string
}

export interface Finished {
  status: number | null
  stdout: string
  stderr: string
}

/** Only these reach the host, so that no key or setting of the developer's does. */
const INHERITED = /^(PATH|PATHEXT|SYSTEMROOT|COMSPEC|TEMP|TMP|TMPDIR|TZ|LANG|SSL_CERT_.*)$/i

/** The developer's proxies, or their absence, in place of the rig's: for what must go online. */
export const ONLINE = Object.fromEntries(
  ['http_proxy', 'https_proxy', 'all_proxy', 'no_proxy'].map((name) => [
    name,
    process.env[name] || process.env[name.toUpperCase()],
  ]),
)

/** Keeps the session log and the list of plugins out of model requests. */
const PRIVATE_ROWS = [
  { id: 'session-log-deepseek', config: { enabled: false } },
  { id: 'plugin-package-inventory-deepseek', config: { enabled: false } },
]

export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'fathom-')))
  readonly home = join(this.root, 'dsh')
  /** An empty folder in which the host starts. */
  readonly workspace = this.folder('workspace')

  private constructor(
    readonly services: Services,
    private readonly options: SandboxOptions,
  ) {}

  static async create(profile: Profile, options: SandboxOptions = {}): Promise<Sandbox> {
    const sandbox = new Sandbox(await Services.start(), options)
    if (options.history) {
      cpSync(options.history, sandbox.home, {
        recursive: true,
        filter: (path) => path !== join(options.history ?? '', 'fathom'),
      })
    }
    await sandbox.install(profile)
    return sandbox
  }

  /** Installs the plugin into a profile, and writes that profile's patch file. */
  async install(profile: Profile): Promise<void> {
    const { apiKey, settings, rows, plugins } = this.options
    if (plugins) for (const plugin of plugins) await this.add(profile, plugin)
    else await this.copyInstalled(profile)
    const patch = [
      ...PRIVATE_ROWS,
      ...(apiKey ? [] : this.services.rows()),
      { id: 'fathom', config: { ...(apiKey ? {} : this.services.settings()), ...settings } },
      ...(rows?.(this) ?? []),
    ]
    const yaml = patch.map((row) => `- ${JSON.stringify(row)}\n`).join('')
    writeFileSync(join(this.folder(join('dsh/profiles', profile)), 'cordis.patch.yml'), yaml)
  }

  private async add(profile: Profile, plugin: string): Promise<void> {
    const added = await this.run(['plugin', '--profile', profile, 'add', plugin])
    if (added.status !== 0) throw new Error(`dsh plugin add: ${added.stdout}${added.stderr}`)
  }

  /** Installing takes seconds, so the first sandbox keeps its profile beside the package for the rest. */
  private async copyInstalled(profile: Profile): Promise<void> {
    const tarball = provided('PACKAGE')
    const kept = join(`${tarball}.installed`, `${profile}-${statSync(tarball).mtimeMs}`)
    const own = join(this.home, 'profiles', profile)
    if (existsSync(kept)) return cpSync(kept, own, { recursive: true })
    await this.add(profile, tarball)
    const draft = `${kept}-${basename(this.root)}`
    cpSync(own, draft, { recursive: true })
    // This fails if another worker was first.
    await rename(draft, kept).catch(() => rmSync(draft, { recursive: true }))
  }

  /** Makes a folder in the sandbox and returns its path. */
  folder(name: string): string {
    const path = join(this.root, name)
    mkdirSync(path, { recursive: true })
    return path
  }

  /** The environment in which `dsh` and `fathom` use this sandbox. */
  env(): Record<string, string | undefined> {
    const { apiKey, env } = this.options
    const user = this.folder('user')
    return {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
      PATH: join(ROOT, 'node_modules/.bin') + delimiter + process.env.PATH,
      HOME: user,
      USERPROFILE: user,
      DSH_HOME: this.home,
      DSH_AGENTS_HOME: join(user, '.agents'),
      FATHOM_DSH: provided('DSH'),
      DSH_TELEMETRY_DISABLED: '1',
      LC_MESSAGES: 'C',
      ...(apiKey ? { ...ONLINE, DEEPSEEK_API_KEY: apiKey } : this.services.env()),
      ...env,
    }
  }

  spawn(args: string[], program = provided('DSH')): ChildProcessWithoutNullStreams {
    return spawn(program, args, { cwd: this.workspace, env: this.env() })
  }

  /** Runs `dsh`, or another program, to its end. */
  async run(args: string[], program?: string): Promise<Finished> {
    const child = this.spawn(args, program)
    child.stdin.end()
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ])
    return { status, stdout, stderr }
  }

  /** Runs the `fathom` command line on this home. */
  fathom(...args: string[]): Promise<Finished> {
    return this.run(args, provided('ENGINE'))
  }

  /** Runs one prompt in the headless profile. */
  headless(prompt: string): Promise<Finished> {
    return this.run(['--profile', 'headless', prompt])
  }

  remove(): void {
    this.services.stop()
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 })
  }
}
