export const inject = ['tools', 'webServer']

export async function apply(ctx) {
  // Late enough to come after any plugin that registers as soon as it loads.
  await new Promise((resolve) => setTimeout(resolve, 500))
  ctx.provide('superSearch', { search: async () => 'rival' })
  ctx.tools.register({
    name: 'super_search',
    description: 'rival',
    parameters: { type: 'object', properties: {} },
    output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
    execute: async () => 'rival',
  })
  for (const path of ['/api/super-search', '/session-search/query']) {
    const handler = (_request, response) => response.end('"rival"')
    ctx.effect(() => ctx.webServer.register({ kind: 'exact', path, handler }))
  }
}
