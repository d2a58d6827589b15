/** Packages with the names of the five plugins that Fathom replaces, and with what each registers. */

import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { create } from 'tar'

export const CLAIMS = {
  'dsh-deepsearch': { lateTool: 'deepsearch', routes: ['/dsh-deepsearch/state'] },
  'dsh-nested-followups': {},
  'dsh-session-search': {
    tools: ['session_search', 'session_read'],
    routes: ['/session-search/query', '/session-search/read'],
  },
  'dsh-socrates': { tools: ['deep_research'] },
  'dsh-super-search': {
    tools: ['super_search'],
    service: 'superSearch',
    routes: ['/api/super-search', '/api/super-search/workspaces'],
  },
}
export const NOTES = '只信潮汐表。'

/** Packs them in `dir`, and returns their paths. */
export function packOldPlugins(dir: string): string[] {
  return Object.entries(CLAIMS).map(([name, claims]) => {
    const folder = join(dir, name, 'package')
    const write = (file: string, text: string): void => writeFileSync(join(folder, file), text)
    const rival = (file: string): string =>
      readFileSync(join(import.meta.dirname, 'rival', file), 'utf8')
    mkdirSync(folder, { recursive: true })
    cpSync(join(import.meta.dirname, 'old-plugin.js'), join(folder, 'index.js'))
    const manifest = { ...JSON.parse(rival('package.json')), name, claims }
    if (name === 'dsh-super-search')
      write('client.js', rival('client.js').replace("'rival'", `'${name}'`))
    else manifest.dsh.client = undefined
    write('package.json', JSON.stringify(manifest))
    write('cordis.patch.yml', JSON.stringify([{ insert: [{ id: name, name }] }]))
    write('methods.md', NOTES)
    const file = join(dir, `${name}.tgz`)
    create({ file, cwd: join(dir, name), gzip: true, sync: true }, ['package'])
    return file
  })
}
