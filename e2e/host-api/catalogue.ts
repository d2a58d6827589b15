/** The host's own catalogue of its server API, and the part of it that Fathom rests on. */

import type { WebHost } from '../rig/host.ts'
import type { Uses } from './uses.ts'

export interface Catalogue {
  SERVICE_API: { key: string; methods: { signature: string }[] }[]
  EVENT_API: { name: string; mode: string; signature: string }[]
  TYPE_API: { name: string; declaration: string }[]
}

export const NOT_CATALOGUED = 'not in the catalogue'

/** The name that a signature, or a line of a declaration, declares. */
const MEMBER =
  /^\s*(?:(?:@\w+(?:\(.*?\))?|abstract|async|readonly|static|get) )*'?([\w/-]+)'?[?:(<]/

export function readCatalogue(host: WebHost): Promise<Catalogue> {
  return host.evaluate(() => {
    const require = process.getBuiltinModule('node:module').createRequire('/snapshot/node/')
    const manifest = require.resolve('@deepseek-ai/dsh-tool-cordis/package.json')
    return { ...require(manifest.replace('package.json', 'lib/types/api-catalog.js')) }
  })
}

/** The host's declaration of each member and event that we use, and of the types behind them. */
export function declarationsOf(uses: Uses, catalogue: Catalogue): Map<string, string> {
  const found = new Map<string, string>()
  for (const { path } of uses.members) {
    const [root, key, name, deeper] = path
    const service = catalogue.SERVICE_API.find((each) => root === 'Services' && each.key === key)
    if (service && !name) continue
    const overloads = (service?.methods ?? [])
      .map(({ signature }) => signature)
      .filter((signature) => !deeper && MEMBER.exec(signature)?.[1] === name)
    found.set(path.join('.'), overloads.join('\n') || NOT_CATALOGUED)
  }
  for (const name of uses.events) {
    const event = catalogue.EVENT_API.find((each) => each.name === name)
    found.set(`Events.${name}`, event ? `${event.mode} ${event.signature}` : NOT_CATALOGUED)
  }
  // No signature names the value of a tool, so our type for it has the host's name.
  for (const { name, declaration } of catalogue.TYPE_API) {
    if (uses.words.has(name)) found.set(`Types.${name}`, declaration)
  }

  // A map's iterator also visits what is added on the way.
  for (const [key, text] of found) {
    const isType = key.startsWith('Types.')
    // Following the fields that we never name would lead to most of the host.
    const relied = text.split('\n').filter((line) => {
      const field = MEMBER.exec(line)?.[1]
      return !isType || !field || uses.words.has(field)
    })
    const named = new Set(
      relied
        .join('\n')
        .replace(/this: Scoped<\w+>/, '')
        .match(/\w+/g),
    )
    for (const { name, declaration } of catalogue.TYPE_API) {
      if (named.has(name)) found.set(`Types.${name}`, declaration)
    }
  }
  return found
}
