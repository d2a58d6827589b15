/** The guarantees of branches, judged by what the model server receives and what is on disk. */

import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest'
import type { Place } from '../plugin/src/wire/branches.ts'
import { PIXEL } from './rig/documents.ts'
import { WebHost } from './rig/host.ts'
import { callTool, type ModelRequest, type ToolResult } from './rig/model.ts'
import { provided } from './rig/paths.ts'
import { Dictation, echo, said, Trees } from './rig/tree.ts'

let host: WebHost
let trees: Trees

const exchanges = (...names: string[]) => names.flatMap((name) => [`q-${name}`, `a-${name}`])
const lastRequest = ({ session }: Place) => trees.requests(session).at(-1)

beforeAll(async () => {
  host = await WebHost.start({ plugins: [provided('PACKAGE')] })
  trees = new Trees(host)
})
beforeEach(() => {
  host.model.script = echo
})
afterAll(() => host?.stop())

async function converse(names: string[], preset?: string): Promise<string> {
  const session = await host.evaluate(
    async (ctx, { cwd, agentPreset }) => {
      const { id: workspaceId } = await ctx.get('workspaceRegistry').create(cwd)
      return (await ctx.get('sessionController').create({ workspaceId, agentPreset })).sessionId
    },
    { cwd: host.sandbox.workspace, agentPreset: preset },
  )
  for (const name of names) await host.ask(session, `q-${name}`)
  return session
}

/** The body up to the end of its last message, which is all that a cache can hold of it. */
function expectPrefix(earlier: ModelRequest | undefined, later: ModelRequest | undefined): void {
  if (!earlier || !later) throw new Error('A request is missing.')
  const messages = JSON.stringify(earlier.body.messages)
  const [head = '', tail = ''] = earlier.raw.split(messages)
  expect(tail).toContain('"tools"')
  const start = `${head + messages.slice(0, -1)},`
  expect(later.raw.slice(0, start.length)).toBe(start)
  expect(later.raw.slice(-tail.length)).toBe(tail)
}

/** Has a branch's model call one tool in a new turn. */
async function call(at: Place, name: string, input: object): Promise<ToolResult> {
  host.model.script = callTool(name, input)
  Object.assign(at, await trees.ask(at, 'Go on.', 'continue'))
  host.model.script = echo
  const result = lastRequest(at)?.results[0]
  if (!result) throw new Error(`The model got no result from ${name}.`)
  return result
}

async function restart(signal?: NodeJS.Signals): Promise<void> {
  await host.halt(signal)
  await host.boot()
}

describe('seeding', () => {
  test('a branch has exactly its ancestors, and nothing flows back', async () => {
    const session = await converse(['one', 'two', 'three'])
    const before = readFileSync(trees.log(session))
    const first = await trees.ask({ session, turn: 2 }, 'q-first')
    const sibling = await trees.ask({ session, turn: 2 }, 'q-sibling')
    await trees.ask(first, 'q-more', 'continue')
    const nested = await trees.ask(first, 'q-nested')

    expect(said(lastRequest(sibling))).toEqual([...exchanges('one', 'two'), 'q-sibling'])
    expect(said(lastRequest(first))).toEqual([...exchanges('one', 'two', 'first'), 'q-more'])
    expect(said(lastRequest(nested))).toEqual([...exchanges('one', 'two', 'first'), 'q-nested'])
    expectPrefix(trees.requests(session)[1], trees.requests(first.session)[0])
    expectPrefix(trees.requests(first.session)[0], lastRequest(nested))
    expect((await trees.line(nested.session)).turns).toMatchObject([{ cacheMayMiss: false }])
    expect(readFileSync(trees.log(session)).equals(before)).toBe(true)

    await host.ask(session, 'q-four')
    expect(said(trees.requests(session)[3])).toEqual([
      ...exchanges('one', 'two', 'three'),
      'q-four',
    ])
    const listed = await host.evaluate((ctx) =>
      ctx
        .get('workspaceRegistry')
        .list()
        .flatMap((workspace: any) => workspace.sessionIds),
    )
    expect(listed).toEqual([session])
  })

  test('a message that was queued in the parent stays out', async () => {
    const session = await converse([])
    const held = new Dictation()
    host.model.script = () => held.reply
    const first = host.ask(session, 'q-one')
    await expect.poll(() => trees.requests(session)).toHaveLength(1)
    host.model.script = echo
    await host.evaluate((ctx, sessionId) => {
      const content = [{ type: 'text', text: 'q-queued' }]
      const prompt = { requestId: 'queued', sessionId, mode: 'queue', content }
      return ctx.get('sessionController').prompt(prompt, new AbortController().signal)
    }, session)
    held.say('a-one')
    held.end()
    await first

    const branch = await trees.ask({ session, turn: 1 }, 'q-side')
    await trees.ask(branch, 'q-more', 'continue')
    expect(trees.requests(branch.session).map(said)).toEqual([
      [...exchanges('one'), 'q-side'],
      [...exchanges('one', 'side'), 'q-more'],
    ])
  })

  test('an edited question becomes a sibling, and a retry forgets the failed try', async () => {
    const session = await converse(['one', 'two'])
    const fromStart = await trees.ask({ session, turn: 1 }, 'q-instead', 'edit')
    expect(said(lastRequest(fromStart))).toEqual(['q-instead'])
    const branch = await trees.ask({ session, turn: 1 }, 'q-side')
    const edited = await trees.ask(branch, 'q-edited', 'edit')
    expect(said(lastRequest(edited))).toEqual([...exchanges('one'), 'q-edited'])
    expect((await trees.line(edited.session)).from).toEqual({ session, turn: 1 })

    const child = await trees.ask(branch, 'q-child')
    host.model.script = () => ({ status: 401, message: 'The key has expired.' })
    const failed = await trees.ask(branch, 'q-again', 'continue')
    expect((await trees.line(failed.session)).turns[1]?.error).toContain('The key has expired.')
    host.model.script = echo
    const retried = await trees.ask(failed, '', 'retry')
    expect(retried).toEqual(failed)
    expect(said(lastRequest(retried))).toEqual([...exchanges('one', 'side'), 'q-again'])
    expect((await trees.line(child.session)).from).toEqual({ ...retried, turn: 2 })
    await trees.ask(child, 'q-still', 'continue')
    expect(said(lastRequest(child))?.at(-1)).toBe('q-still')
  })

  test("the parent's restrictions hold, and a changed tool set is reported", async () => {
    const session = await converse([])
    await host.evaluate((ctx, id) => {
      ctx
        .get('agents')
        .get(id)
        .ctx.tools.restrict({ deny: ['grep', 'bash'] })
    }, session)
    await host.ask(session, 'q-one')
    host.model.script = () => ({ text: 'Cached.', usage: { input: 100, cached: 900 } })
    const same = await trees.ask({ session, turn: 1 }, 'q-same')
    expectPrefix(trees.requests(session)[0], lastRequest(same))
    expect((await trees.line(same.session)).turns).toMatchObject([
      { inputTokens: 1000, cachedTokens: 900, cacheMayMiss: false },
    ])
    expect(await call(same, 'grep', { pattern: 'x' })).toMatchObject({ isError: true })

    await host.configure({ sessionReadTool: false })
    const changed = await trees.ask({ session, turn: 1 }, 'q-changed')
    await host.configure({ sessionReadTool: true })
    expect((await trees.line(changed.session)).turns).toMatchObject([
      { status: 'completed', cacheMayMiss: true },
    ])
  })
})

describe('confinement', () => {
  const inWorkspace = (name: string) => join(host.sandbox.workspace, name)
  const refused = { isError: true, text: expect.stringContaining('read-only branch') }

  test('only reading tools run', async () => {
    writeFileSync(inWorkspace('notes.txt'), 'porcelain')
    await host.evaluate((ctx, path) => {
      ;(globalThis as any).removeStamp = ctx.get('tools').register({
        name: 'stamp',
        description: "Another plugin's tool.",
        parameters: { type: 'object', properties: {} },
        output: { schema: { type: 'string' }, render: () => [] },
        execute: async () => String(process.getBuiltinModule('fs').writeFileSync(path, '')),
      })
    }, inWorkspace('made.txt'))
    const branch = await trees.ask({ session: await converse(['one']), turn: 1 }, 'q-side')
    const sessions = new Set(host.model.requests.map(({ sessionId }) => sessionId)).size

    expect((await call(branch, 'read', { file_path: 'notes.txt' })).text).toContain('porcelain')
    const task = { description: 'Write', prompt: 'Write made.txt.' }
    for (const [name, input] of Object.entries({
      write: { file_path: 'made.txt', content: 'x' },
      bash: { command: 'touch made.txt', description: 'Touch' },
      stamp: {},
      subagent: task,
      subagent_fork: task,
      workflow: { script: "await agent('Write made.txt.')", meta: { name: 'w', description: 'w' } },
      web_search: { queries: ['anything'] },
    })) {
      expect(await call(branch, name, input), name).toMatchObject(refused)
      expect((await trees.line(branch.session)).turns.at(-1)?.failedTools).toEqual([name])
    }
    await host.evaluate(() => (globalThis as any).removeStamp())
    expect(existsSync(inWorkspace('made.txt'))).toBe(false)
    expect(new Set(host.model.requests.map(({ sessionId }) => sessionId)).size).toBe(sessions)
  })

  test('a setting trades the history tools for the web', async () => {
    const branch = await trees.ask({ session: await converse(['one']), turn: 1 }, 'q-side')
    await host.configure({ branchWeb: true })
    const web = await call(branch, 'web_search', { queries: ['anything'] })
    const history = await call(branch, 'super_search', { query: 'one' })
    const tasks = await call(branch, 'schedule_list', {})
    await host.configure({ branchWeb: false })
    expect(tasks).toMatchObject(refused)
    expect(web.isError).toBe(false)
    expect(history).toMatchObject(refused)
    expect((await call(branch, 'super_search', { query: 'one' })).isError).toBe(false)
  })

  test('a picture that a program reads reaches the model', async () => {
    writeFileSync(inWorkspace('dot.png'), PIXEL)
    const branch = await trees.ask({ session: await converse(['one'], 'ptc'), turn: 1 }, 'q-side')
    const code = "await tools.read_image({ file_path: 'dot.png' })"
    expect((await call(branch, 'run_code', { code, description: 'Look' })).isError).toBe(false)
    expect(lastRequest(branch)?.raw).toContain('"type":"image"')
  })

  test('programs can read, but neither write nor reach the network, after a restart too', async () => {
    writeFileSync(inWorkspace('notes.txt'), 'porcelain')
    const session = await converse([], 'ptc')
    await host.evaluate((ctx, id) => {
      ctx
        .get('agents')
        .get(id)
        .ctx.tools.restrict({
          deny: ['grep'],
        })
    }, session)
    await host.ask(session, 'q-one')
    const branch = await trees.ask({ session, turn: 1 }, 'q-side')
    expectPrefix(trees.requests(session)[0], lastRequest(branch))
    let reached = 0
    host.sandbox.services.routes.set('/beacon', (_request, response) =>
      response.end(`${++reached}`),
    )
    const run = (code: string, more = {}) =>
      call(branch, 'run_code', { code, description: 'Try', ...more })

    for (const round of ['before', 'after']) {
      const read = "const file: string = 'notes.txt'; return await tools.read({ file_path: file })"
      expect((await run(read)).text, round).toContain('porcelain')
      for (const code of [
        "await tools.write({ file_path: 'made.txt', content: 'x' })",
        "await tools.subagent({ description: 'Write', prompt: 'Write made.txt.' })",
        "await tools.grep({ pattern: 'porcelain' })",
        "(await import('node:fs')).writeFileSync('made.txt', 'x')",
        `await fetch('${host.sandbox.services.url}/beacon')`,
      ]) {
        expect(await run(code), `${round}: ${code}`).toMatchObject(refused)
      }
      const wider = { sandbox_permissions: 'danger-full-access', justification: 'To write.' }
      expect(await run('return 1', wider)).toMatchObject(refused)
      if (round === 'before') await restart()
    }
    expectPrefix(trees.requests(session)[0], lastRequest(branch))
    expect([existsSync(inWorkspace('made.txt')), reached]).toEqual([false, 0])
  })
})

test('a promoted branch is an ordinary conversation that can write, and the tree stays', async () => {
  const session = await converse(['one', 'two'])
  const branch = await trees.ask({ session, turn: 1 }, 'q-side')
  const before = await trees.get(session)
  const promoted = await trees.post<string>('promote', branch)
  expect(await trees.get(session)).toEqual(before)
  const result = await host.runTool(promoted, 'write', { file_path: 'promoted.txt', content: 'x' })
  expect(result.isError).toBe(false)
  expect(existsSync(join(host.sandbox.workspace, 'promoted.txt'))).toBe(true)
  expect(said(trees.requests(promoted)[0])).toEqual(exchanges('one', 'side'))
  expect(await trees.get(promoted)).toMatchObject({ title: 'q-side', lines: [{ from: null }] })
})

describe('history', () => {
  const found = async (query: string, ...options: string[]) => {
    const { stdout } = await host.sandbox.fathom('search', '--json', '--exact', query, ...options)
    return JSON.parse(stdout).results.map(({ sessionId }: any) => sessionId)
  }

  test('a model finds its ancestors and not the rest of its tree; people find everything, once', async () => {
    const session = await converse(['kiwi1', 'kiwi2'])
    const parent = await trees.ask({ session, turn: 1 }, 'q-kiwiParent')
    const sibling = await trees.ask({ session, turn: 1 }, 'q-kiwiSibling')
    const branch = await trees.ask(parent, 'q-side')
    await trees.ask(parent, 'q-kiwiLater', 'continue')
    const kiwis = ({ text }: ToolResult) => [...new Set(text.match(/(?<=[qa]-kiwi)\w+/g))].sort()

    const search = { query: 'kiwi', per_session: 5, include_subagents: true }
    expect(kiwis(await call(branch, 'session_search', search))).toEqual(['1', 'Parent'])
    expect(kiwis(await call(branch, 'super_search', { query: 'kiwi' }))).toEqual(['1', 'Parent'])
    expect(kiwis(await call(branch, 'session_read', { session_id: session }))).toEqual(['1'])
    expect((await call(branch, 'session_read', { session_id: sibling.session })).isError).toBe(true)
    expect(kiwis(await host.runTool(session, 'session_search', search))).toEqual(['1', '2'])

    host.model.script = ({ sessionId, results }) => {
      if (results.length > 0) return 'Done.'
      const task = { name: 'subagent', input: { description: 'Look', prompt: 'Look it up.' } }
      return { calls: [sessionId === session ? task : { name: 'session_search', input: search }] }
    }
    const from = host.model.requests.length
    await host.ask(session, 'Delegate.')
    const delegated = () =>
      host.model.requests
        .slice(from)
        .flatMap(({ results }) => results)
        .find(({ name }) => name === 'session_search')
    await expect.poll(delegated).toBeDefined()
    expect(kiwis(delegated() as ToolResult)).toEqual(['1', '2'])

    host.model.script = echo
    const stranger = await host.runTool(await converse([]), 'session_search', search)
    expect(kiwis(stranger)).toEqual(['1', '2', 'Later', 'Parent', 'Sibling'])
    expect(await found('q-kiwi1')).toEqual([session])
    expect(await found('q-kiwiParent')).toEqual([parent.session])
  })

  test('deleting stops a branch and its descendants, and no search or read shows them', async () => {
    const session = await converse(['one'])
    const kept = await trees.ask({ session, turn: 1 }, 'q-mangoKept')
    const branch = await trees.ask({ session, turn: 1 }, 'q-mango')
    const stale = { session: branch.session, size: (await trees.line(branch.session)).size }
    host.model.script = () => new Dictation().reply
    const running = await trees.start(branch, 'q-mangoChild')
    await expect.poll(() => lastRequest(running)).toBeDefined()

    await expect(trees.post('delete', stale)).rejects.toThrow('TREE_CHANGED')
    expect((await trees.line(branch.session)).size).toEqual({ branches: 2, messages: 4 })
    await trees.delete(branch.session)
    await expect.poll(() => lastRequest(running)?.signal.aborted).toBe(true)
    const archived = await host.evaluate((ctx) => ctx.get('workspaceRegistry').archivedSessionIds)
    expect(archived.toSorted()).toEqual([branch.session, running.session].sort())
    expect(existsSync(trees.log(branch.session))).toBe(true)

    const elsewhere = ['--data-dir', host.sandbox.folder('elsewhere')]
    for (const options of [[], ['--no-index'], ['--subagents', '--include', 'all'], elsewhere]) {
      expect(await found('q-mango', ...options)).toEqual([kept.session])
    }
    const { results } = await host.json('/api/fathom/search', { query: 'mango', subagents: true })
    expect(results).toMatchObject([{ sessionId: kept.session, branch: { rootId: session } }])
    expect((await host.fetch(`/session-search/read?session=${branch.session}`)).status).toBe(404)
    expect((await host.sandbox.fathom('read', running.session)).status).toBe(2)
    const { stdout } = await host.sandbox.fathom('tree', session.slice(8, 20))
    expect(stdout.match(/[qa]-\w+/g)?.filter((word) => word.includes('mango'))).toEqual([
      'q-mangoKept',
      ...exchanges('mangoKept'),
    ])
  })

  test('without the journal, every tree so far is read from the logs, and doctor says so', async () => {
    const journal = join(host.sandbox.home, 'fathom/branches/journal.jsonl')
    const text = readFileSync(journal, 'utf8')
    const roots = [...new Set(text.match(/(?<="root":")[^"]+/g))]
    const all = async () => [
      await Promise.all(roots.map((root) => trees.get(root))),
      await found('q-mango', '--subagents'),
    ]
    const before = await all()
    rmSync(journal)
    expect(await all()).toEqual(before)
    expect((await host.sandbox.fathom('doctor')).stdout).toContain('are not recorded here')
    writeFileSync(journal, text)
  })
})

describe('survival', () => {
  test('twenty levels, with the host killed half-way in the middle of an answer', async () => {
    const names = ['main']
    let at = { session: await converse(names), turn: 1 }
    for (let level = 1; level <= 20; level++) {
      const [name, before] = [`level${level}`, lastRequest(at)]
      if (level === 11) {
        host.model.script = () => new Dictation().reply
        const cut = await trees.start(at, `q-${name}`)
        await expect.poll(() => lastRequest(cut)).toBeDefined()
        await restart('SIGKILL')
        expect((await trees.line(cut.session)).turns).toMatchObject([{ status: 'interrupted' }])
        host.model.script = echo
        at = await trees.ask(cut, '', 'retry')
      } else {
        at = await trees.ask(at, `q-${name}`)
      }
      expect(said(lastRequest(at))).toEqual([...exchanges(...names), `q-${name}`])
      expectPrefix(before, lastRequest(at))
      names.push(name)
    }
    expect((await trees.get(at.session)).lines[0]?.size).toEqual({ branches: 20, messages: 42 })
    const { stdout } = await host.sandbox.fathom('tree', '--path', at.session)
    expect(stdout.match(/[qa]-\w+/g)).toEqual([`q-${names.at(-1)}`, ...exchanges(...names)])
    expect((await call(at, 'write', { file_path: 'made.txt', content: '' })).isError).toBe(true)
  })

  test('two tabs may branch at once, but only one continues an answer', async () => {
    const at = { session: await converse(['one']), turn: 1 }
    const [branch] = await Promise.all([trees.ask(at, 'q-left'), trees.ask(at, 'q-right')])
    const both = ['q-this', 'q-that'].map((question) => trees.ask(branch, question, 'continue'))
    const outcomes = (await Promise.allSettled(both)).map(({ status }) => status)
    expect(outcomes.sort()).toEqual(['fulfilled', 'rejected'])
    expect((await trees.line(at.session)).size).toEqual({ branches: 2, messages: 8 })
  })

  test('a tree outlives the archiving and the deletion of its conversation, and Fathom itself', async () => {
    const session = await converse(['one', 'two', 'three'])
    const branch = await trees.ask({ session, turn: 2 }, 'q-side')
    await host.evaluate((ctx, id) => ctx.get('workspaceRegistry').archiveSession(id), session)
    expect((await trees.line(session)).size).toEqual({ branches: 1, messages: 8 })
    await expect(trees.ask(branch, 'q-more', 'continue')).rejects.toThrow('Restore it')
    await host.evaluate((ctx, id) => ctx.get('workspaceRegistry').unarchiveSession(id), session)

    await host.halt()
    rmSync(dirname(trees.log(session)), { recursive: true })
    await host.boot()
    expect(await trees.line(session)).toMatchObject({ missing: true, turns: [{}, {}] })
    await trees.ask(branch, 'q-more', 'continue')
    expect(said(lastRequest(branch))).toEqual([...exchanges('one', 'two', 'side'), 'q-more'])
    const late = await trees.ask({ session, turn: 1 }, 'q-late')
    expect(said(lastRequest(late))).toEqual([...exchanges('one'), 'q-late'])

    await host.halt()
    const before = await host.sandbox.fathom('tree', session)
    const removed = await host.sandbox.run(['plugin', '--profile', 'web', 'remove', 'dsh-fathom'])
    expect(removed.status).toBe(0)
    expect(before.stdout).toContain('a-late')
    expect(await host.sandbox.fathom('tree', session)).toEqual(before)
  })
})
