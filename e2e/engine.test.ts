/** The plugin's care of its engine. These tests signal the engine, and read its state in /proc. */

import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { WebHost } from './rig/host.ts'
import { callTool } from './rig/model.ts'
import { seed } from './rig/seed.ts'

let host: WebHost
let caller: string

async function titles(query = 'lighthouse') {
  const { results } = await host.json('/api/fathom/search', { query })
  return results.map(({ title }: { title: string }) => title)
}

const notices = () => host.json('/api/fathom/notices')

async function enginePid(): Promise<number> {
  await titles()
  const pids = await host.enginePids()
  expect(pids).toHaveLength(1)
  return pids[0] as number
}

/** The fields of /proc/PID/stat from the state on, or none once the process has gone. */
function stat(pid: number): string[] {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? []
  } catch {
    return []
  }
}

const isRunning = (pid: number) => !['Z', undefined].includes(stat(pid)[0])

function script(name: string, body: string): string {
  const path = join(host.sandbox.root, name)
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 })
  return path
}

describe.runIf(process.platform === 'linux')('the engine', () => {
  beforeAll(async () => {
    host = await WebHost.start({
      rows: (sandbox) => [
        { id: 'session-persistence-jsonl', config: { root: sandbox.folder('moved 会话') } },
      ],
      env: { OTHER_SERVICE_TOKEN: 'other-secret' },
    })
    const turns = [{ ask: 'Who keeps the lighthouse?', answer: 'Nobody, since its automation.' }]
    await seed(host, { title: 'Keeper', workspace: 'workspace', turns })
    caller = await host.newSession({ title: 'Caller' })
  })
  afterAll(() => host?.stop())

  test('reads sessions from where the host has moved them', async () => {
    expect(existsSync(join(host.sandbox.home, 'sessions'))).toBe(false)
    expect(await titles()).toEqual(['Keeper'])
    expect(await notices()).toEqual([])
  })

  test("gets none of the host's credentials", async () => {
    const environment = readFileSync(`/proc/${await enginePid()}/environ`, 'utf8')
    expect(environment).toContain('PATH=')
    expect(environment).not.toMatch(/scripted-key|other-secret/)
  })

  test('comes to rest when nothing happens', async () => {
    const pid = await enginePid()
    const bytesRead = () => readFileSync(`/proc/${pid}/io`, 'utf8')
    const work = () => [...stat(pid).slice(11, 13), bytesRead()].join()
    const isStill = async () => {
      const before = work()
      await sleep(2000)
      return work() === before
    }
    await expect.poll(isStill).toBe(true)
  })

  test('does not hold up a turn that is stopped, even when it hangs', async () => {
    const pid = await enginePid()
    process.kill(pid, 'SIGSTOP')
    try {
      await host.evaluate((ctx) => {
        const stop = ctx.on('tools/execute', (run: any, next: () => unknown) => {
          stop()
          setTimeout(() => run.agent.cancel({ kind: 'user' }), 300)
          return next()
        })
      })
      host.model.script = callTool('super_search', { query: 'lighthouse' })
      expect(await host.ask(await host.newSession({ title: 'Stopped' }), 'Look it up.')).toBe(
        'aborted',
      )
    } finally {
      process.kill(pid, 'SIGCONT')
    }
    expect(await enginePid()).toBe(pid)
  })

  test('is replaced after a crash, and a search under way is still answered', async () => {
    const first = await enginePid()
    process.kill(first, 'SIGKILL')
    await expect
      .poll(async () => (await host.enginePids()).filter((pid) => pid !== first))
      .toHaveLength(1)

    const second = await enginePid()
    process.kill(second, 'SIGSTOP')
    const underWay = titles()
    await sleep(300)
    process.kill(second, 'SIGKILL')
    expect(await underWay).toEqual(['Keeper'])
  })

  test('is left alone when it keeps crashing, until it is needed', async () => {
    const { version } = JSON.parse(
      readFileSync(join(import.meta.dirname, '../package.json'), 'utf8'),
    )
    const greeting = JSON.stringify({ jsonrpc: '2.0', id: 1, result: { version, protocol: 1 } })
    const starts = join(host.sandbox.root, 'starts')
    const body = `echo >> '${starts}'; read line; echo '${greeting}'; echo 'out of luck' >&2; exit 3`
    await host.configure({ enginePath: script('crashing', body) })
    await expect.poll(notices).toEqual([
      {
        kind: 'engineCrashing',
        detail: 'exit status 3: out of luck',
        text: expect.stringContaining('keeps stopping (exit status 3: out of luck)'),
      },
    ])
    expect(readFileSync(starts, 'utf8')).toHaveLength(4)
    await sleep(2000)
    expect(readFileSync(starts, 'utf8')).toHaveLength(4)
  })

  test.each([
    ['missing', () => join(host.sandbox.root, 'absent'), /is missing.*absent/],
    [
      'of another version',
      () =>
        script(
          'old',
          `read line; echo '{"jsonrpc":"2.0","id":1,"result":{"version":"0.0.9","protocol":1}}'; read line`,
        ),
      /version 0\.0\.9, but the plugin needs/,
    ],
    [
      'another program',
      () => script('chatty', 'echo Hello; read line; read line'),
      /does not run.*Hello/,
    ],
    ['not a program', () => host.sandbox.workspace, /does not run.*EACCES/],
  ])('gives the model and the user a notice when it is %s', async (_what, path, notice) => {
    await host.configure({ enginePath: path() })
    const text = expect.stringMatching(notice)
    expect(await host.runTool(caller, 'super_search', { query: 'a' })).toMatchObject({
      isError: true,
      text,
    })
    expect(host.output).toMatch(notice)
    expect(await notices()).toHaveLength(1)
  })

  test('works again, and the notice goes, once the setting is mended', async () => {
    await host.configure({ enginePath: '' })
    expect(await titles()).toEqual(['Keeper'])
    expect(await notices()).toEqual([])
  })

  test('writes nothing with noIndex, and then matches exactly', async () => {
    const data = join(host.sandbox.home, 'fathom')
    expect(existsSync(join(data, 'index'))).toBe(true)
    expect(await titles('ghthous')).toEqual([])

    await host.configure({ noIndex: true })
    await enginePid()
    rmSync(data, { recursive: true })
    expect(await titles('ghthous')).toEqual(['Keeper'])
    expect(existsSync(data)).toBe(false)
    await host.configure({ noIndex: false })
  })

  test('stops when Fathom is switched off, and starts when it is switched on', async () => {
    const enable = (on: boolean) =>
      host.evaluate((ctx, on) => ctx.get('pluginManager').setBundleEnabled('dsh-fathom', on), on)
    const pid = await enginePid()
    await enable(false)
    await expect.poll(() => isRunning(pid)).toBe(false)
    expect(await host.enginePids()).toEqual([])
    await enable(true)
    await expect.poll(titles).toEqual(['Keeper'])
  })

  test('does not outlive a host that is killed', async () => {
    const pid = await enginePid()
    expect(isRunning(pid)).toBe(true)
    await host.halt('SIGKILL')
    await expect.poll(() => isRunning(pid)).toBe(false)
  })
})
