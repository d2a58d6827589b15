/**
 * Makes members of the real host look to Fathom as upstream's guides and source say that they do in
 * later versions. The host's own code goes on seeing the real ones.
 */

import { registerHooks } from 'node:module'

export const inject = [
  'tools',
  'agents',
  'sessionPersistence',
  'permissionPresets',
  'sessionQuery',
  'llm',
]

const PLUGIN = 'dsh-fathom/lib/index.js'

/** Whether the code that is reading a member, through the host's proxies, is Fathom's. */
function isFathom() {
  const callers = new Error().stack.split('\n').slice(3)
  return callers.find((frame) => frame.includes('/') && !frame.includes('cordis'))?.includes(PLUGIN)
}

export function apply(ctx) {
  const undo = []
  const real = (name) => ctx.get(name)[Symbol.for('cordis.original')]
  const replace = (name, members) => {
    const service = real(name)
    for (const [key, theirs] of Object.entries(members)) {
      const before = Object.getOwnPropertyDescriptor(service, key)
      const own = service[key]
      Object.defineProperty(service, key, {
        configurable: true,
        get: () => (isFathom() ? theirs : own),
      })
      undo.push(() => (before ? Object.defineProperty(service, key, before) : delete service[key]))
    }
  }

  const tools = real('tools')
  const scheduler =
    tools[Object.getOwnPropertySymbols(tools).find((key) => /scheduler/i.test(key.description))]
  const registered = {
    get: (name, agent) => (name === 'run_code' ? undefined : tools.get(name, agent)),
    getAll: (agent) =>
      tools.schemas(agent).flatMap(({ name }) => registered.get(name, agent) ?? []),
  }
  const direct = (agent) => {
    const runCode = tools.get('run_code', agent)
    return runCode ? [runCode] : registered.getAll(agent)
  }

  class ToolExecutionPipeline {
    constructor(owner, source) {
      if (!owner.tools) throw new TypeError('The context has no tools.')
      this.source = source
    }
    prepare(call) {
      const isKnown = this.source.get(call.name, call.agent)?.execute
      return scheduler.prepare(isKnown ? call : { ...call, name: `${call.name} (unknown)` })
    }
    dispatch(exec) {
      return scheduler.dispatch(exec)
    }
    async complete(exec, { kind, result }) {
      if (kind === 'post-result') return scheduler.finalize(exec, result)
      if (kind === 'final-result') return scheduler.finish(exec, result)
      throw new TypeError(`${kind} is no outcome.`)
    }
  }
  const batches = () => {
    replace('tools', { execute: () => Promise.reject(new Error('Only run_code is callable.')) })
    const url = 'data:text/javascript,export const { ToolExecutionPipeline } = globalThis.newerHost'
    const hooks = registerHooks({
      resolve: (specifier, context, next) =>
        specifier === '@deepseek-ai/dsh-tools/pipeline'
          ? { url, shortCircuit: true }
          : next(specifier, context),
    })
    undo.push(() => hooks.deregister())
  }

  const shapes = {
    executors() {
      batches()
      replace('tools', { setExecutor() {} })
    },
    registries() {
      batches()
      replace('tools', {
        setRoot() {},
        schemas: undefined,
        registrations: registered,
        getAll: direct,
        get: (name, agent) => direct(agent).find((tool) => tool.name === name),
      })
    },
    /** The model in `agentOptions` is not the one that is asked; the one selected in `setup` is. */
    modelSelection() {
      const start =
        (method) =>
        ({ setup, ...options }) =>
          ctx.agents[method]({
            ...options,
            setup(scope, agent) {
              const route = { model: 'the-saved-model' }
              agent.model = { select: (selected) => Object.assign(route, selected) }
              scope.on('agent/request', async (_step, next) => ({ ...(await next()), ...route }))
              return setup(scope, agent)
            },
          })
      replace('agents', { create: start('create'), resume: start('resume') })
    },
    /** The last system message holds a single changed section. */
    promptSections() {
      const content = [{ type: 'text', text: 'Plan mode is inactive.' }]
      replace('sessionQuery', {
        async observeSession(...args) {
          const log = await ctx.sessionQuery.observeSession(...args)
          const last = log.events.findLast(({ type }) => type === 'system/message')
          const update = {
            ...last,
            data: { ...last.data, message: { ...last.data.message, content } },
          }
          const events = log.events.with(last.seq, update)
          return { header: log.header, events, [Symbol.dispose]: () => log[Symbol.dispose]() }
        },
      })
    },
    /** Here the host's own tool is what must see the change. */
    openFetch() {
      const web = real('web')
      web.fetch = async ({ url }) => {
        const reply = await fetch(url)
        const body = { kind: 'text', content: await reply.text() }
        return { url: reply.url, statusCode: reply.status, body, truncated: false }
      }
      undo.push(() => delete web.fetch)
    },
    sqlite() {
      replace('sessionPersistence', { root: undefined, rootPath: ctx.sessionPersistence.root })
    },
    /** The event has another name, so a listener of the old one is never called. */
    withoutEvent(event) {
      const drop = (name) => (name === event && isFathom() ? () => {} : undefined)
      undo.push(ctx.on('internal/listener', drop, { global: true, prepend: true }))
    },
    deafGuards: () => replace('tools', { guard: () => () => {} }),
    deafPresets: () => replace('permissionPresets', { set() {} }),
    without: (service, member) => replace(service, { [member]: undefined }),
  }

  globalThis.newerHost = {
    ToolExecutionPipeline,
    shapes,
    reset() {
      for (const step of undo.splice(0).reverse()) step()
    },
  }
}
