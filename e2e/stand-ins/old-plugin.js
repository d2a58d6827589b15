/**
 * Stands in for one of the plugins that Fathom replaces. It claims that plugin's names, which its
 * package.json lists, and catches no error. It answers everything with its own name.
 */

import { readFileSync } from 'node:fs'

const { name, claims } = JSON.parse(readFileSync(new URL('package.json', import.meta.url), 'utf8'))

export const inject = ['tools', 'webServer']

export function apply(ctx) {
  const register = (tool) =>
    ctx.tools.register({
      name: tool,
      description: name,
      parameters: { type: 'object', properties: {} },
      output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
      execute: async () => name,
    })
  claims.tools?.forEach(register)
  // dsh-deepsearch registers its tool only once a setting asks for it.
  if (claims.lateTool) ctx.provide('switchToolOn', () => void register(claims.lateTool))
  if (claims.service) ctx.provide(claims.service, { search: async () => name })
  for (const path of claims.routes ?? []) {
    const handler = (_request, response) => response.end(JSON.stringify(name))
    ctx.effect(() => ctx.webServer.register({ kind: 'exact', path, handler }))
  }
}
