/**
 * What one half of the plugin uses of the host, read from its type files by the compiler.
 *
 * The host ships no types, so code cannot use a member before a type file in `dsh/` has it.
 */

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { API, SignatureKind, SymbolFlags, type Symbol as TsSymbol } from 'typescript/sync'
import { ROOT } from '../rig/paths.ts'

export interface Member {
  /** From a root, as in `Services.connection.fetch.register` or `Agent.inbox.clear`. */
  path: string[]
  isMethod: boolean
}

export interface Uses {
  members: Member[]
  events: string[]
  /** The values that each of the host's packages must export. */
  imports: Record<string, string[]>
  /** Every name and literal in the type files. */
  words: Set<string>
}

/** The objects that a test can lay hands on in the running host. */
const ROOTS = ['Services', 'Scope', 'Agent']
/** The catalogue declares this whole, and most of its fields are optional. */
const LEAF = 'header'
const TYPE_FILE = /\/plugin\/src\/.*\/dsh\/([\w-]*types|modules\.d)\.ts$/

export function usesOf(half: 'host' | 'ui'): Uses {
  const folder = join(ROOT, 'plugin/src', half)
  const api = new API({ cwd: ROOT })
  try {
    const snapshot = api.createSnapshot({ openProjects: [join(folder, 'tsconfig.json')] })
    const { checker, program } = required(snapshot.getProjects()[0], folder)
    const file = required(checker.getSymbolOfSourceFile(join(folder, 'dsh/types.ts')), 'types.ts')
    const isHosts = ({ declarations }: TsSymbol) =>
      declarations.some(({ path }) => TYPE_FILE.test(path))
    const propertiesOf = (name: string): TsSymbol[] => {
      const symbol = checker.getMemberInModuleExports(file, name)
      const type = symbol && checker.getDeclaredTypeOfSymbol(checker.getMergedSymbol(symbol))
      return type ? checker.getPropertiesOfType(type).filter(isHosts) : []
    }

    const seen = new Set(ROOTS.flatMap(propertiesOf).map(({ id }) => id))
    const isNew = ({ id }: TsSymbol) => !seen.has(id) && seen.add(id)
    const walk = (symbol: TsSymbol, parent: string[]): Member[] => {
      const path = [...parent, symbol.name]
      const type = checker.getNonNullableType(checker.getTypeOfSymbol(symbol))
      const isMethod = checker.getSignaturesOfType(type, SignatureKind.Call).length > 0
      const inner = symbol.name === LEAF ? [] : checker.getPropertiesOfType(type).filter(isHosts)
      return [
        { path, isMethod },
        ...inner.filter(isNew).flatMap((property) => walk(property, path)),
      ]
    }
    const imports = checker
      .getAmbientModules()
      .filter(({ name }) => name.startsWith('"@deepseek-ai/'))
      .map((module) => {
        const values = checker.getExportsOfModule(module).filter((e) => e.flags & SymbolFlags.Value)
        return [JSON.parse(module.name), values.map(({ name }) => name)]
      })
    const sources = program
      .getSourceFileNames()
      .filter((path) => TYPE_FILE.test(path))
      .map((path) => readFileSync(path, 'utf8').replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, ''))
    return {
      members: ROOTS.flatMap((root) => propertiesOf(root).flatMap((each) => walk(each, [root]))),
      events: propertiesOf('Events').map(({ name }) => name),
      imports: Object.fromEntries(imports),
      words: new Set(sources.join('\n').match(/[\w/-]+/g)),
    }
  } finally {
    api.close()
  }
}

function required<T>(value: T | undefined, what: string): T {
  if (!value) throw new Error(`The compiler did not load ${what}.`)
  return value
}
