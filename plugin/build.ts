/** Bundles the plugin and packs it, with an engine for this platform, as an npm tarball. */

import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { parseArgs } from 'node:util'
import { build } from 'esbuild'
import { create } from 'tar'

const { engine, out, release } = parseArgs({
  options: { engine: { type: 'string' }, out: { type: 'string' }, release: { type: 'boolean' } },
}).values
if (!engine || !out) throw new Error('usage: build.ts --engine FILE --out FILE.tgz [--release]')

const source = import.meta.dirname
const stage = mkdtempSync(join(tmpdir(), 'fathom-package-'))
try {
  await build({
    entryPoints: ['index.ts', 'agents/interpreter-thread.ts'].map((file) =>
      join(source, 'src/host', file),
    ),
    entryNames: '[name]',
    outdir: join(stage, 'lib'),
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node22',
    external: ['@deepseek-ai/*'],
  })
  writeFileSync(join(stage, 'lib/client.js'), await browserScript())
  for (const file of ['package.json', 'cordis.patch.yml', 'icon.svg', 'locale', '../LICENSE']) {
    cpSync(join(source, file), join(stage, basename(file)), { recursive: true })
  }
  cpSync(engine, join(stage, 'bin', `${process.platform}-${process.arch}`, basename(engine)))

  mkdirSync(dirname(out), { recursive: true })
  const gzip = { level: release ? 9 : 0 }
  await create(
    { file: out, cwd: stage, prefix: 'package', portable: true, gzip },
    readdirSync(stage),
  )
} finally {
  rmSync(stage, { recursive: true })
}

/** The browser half, in the form that the host's page loads: CommonJS in a factory, CSS inside. */
async function browserScript(): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [join(source, 'src/ui/index.ts')],
    outdir: stage,
    write: false,
    bundle: true,
    format: 'cjs',
    target: ['chrome120', 'firefox120', 'safari17'],
    external: ['react', 'react-dom', '@deepseek-ai/*'],
    define: { 'process.env.NODE_ENV': '"production"' },
    minify: release,
  })
  const output = (type: string): string | undefined =>
    outputFiles.find(({ path }) => path.endsWith(type))?.text
  return `window.__ModuleLoader__.load({ id: "dsh-fathom", factory: (require) => {
var module = { exports: {} }, exports = module.exports;
document.head.appendChild(Object.assign(document.createElement("style"), {
  textContent: ${JSON.stringify(output('.css'))} })).dataset.plugin = "dsh-fathom";
${output('.js')}
return module.exports } })
`
}
