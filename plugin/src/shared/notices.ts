/** What can go wrong in the plugin, and how to tell the user, in the terminal and in the page. */

export type Notice =
  | { kind: 'engineMissing'; path: string }
  | { kind: 'engineForeign'; found: string; wanted: string }
  | { kind: 'engineBroken'; path: string; detail: string }
  | { kind: 'engineMismatch'; path: string; found: string; wanted: string }
  | { kind: 'engineCrashing'; detail: string }
  | { kind: 'nameTaken'; name: string }
  | { kind: 'replaces'; names: string[] }
  | { kind: 'featureFailed'; name: string; detail: string }

type Wording = { [N in Notice as N['kind']]: (notice: N) => string }

const en: Wording = {
  engineMissing: ({ path }) =>
    `Fathom's engine is missing: there is no ${path}. Install the Fathom package made for this platform, or set enginePath to a fathom program.`,
  engineForeign: ({ found, wanted }) =>
    `This Fathom package is for ${found}, but DSH runs on ${wanted}. Install dsh-fathom-${wanted}.tgz, or build it on this machine with "cargo xtask install".`,
  engineBroken: ({ path, detail }) =>
    `Fathom's engine ${path} does not run (${detail}). Install the Fathom package made for this platform, or correct enginePath.`,
  engineMismatch: ({ path, found, wanted }) =>
    `Fathom's engine ${path} is version ${found}, but the plugin needs ${wanted}. Restart DSH if you have just upgraded; otherwise reinstall Fathom, or correct enginePath.`,
  engineCrashing: ({ detail }) =>
    `Fathom's engine keeps stopping (${detail}). It will start again when next needed. Run "fathom doctor" to look for the cause.`,
  nameTaken: ({ name }) =>
    `Another plugin provides ${name}, so Fathom's is not in use. Remove that plugin to get Fathom's.`,
  replaces: ({ names }) =>
    `Fathom replaces ${names.join(', ')}, and leaves their tools to them for as long as they run. Import their data under Plugins → Fathom, then remove them.`,
  featureFailed: ({ name, detail }) => `A part of Fathom (${name}) failed: ${detail}`,
}

const zh: Wording = {
  engineMissing: ({ path }) =>
    `找不到 Fathom 引擎：${path} 不存在。请安装适用于本平台的 Fathom 安装包，或将 enginePath 设为 fathom 程序的路径。`,
  engineForeign: ({ found, wanted }) =>
    `这个 Fathom 安装包适用于 ${found}，而 DSH 运行在 ${wanted} 上。请安装 dsh-fathom-${wanted}.tgz，或在本机用“cargo xtask install”构建。`,
  engineBroken: ({ path, detail }) =>
    `Fathom 引擎 ${path} 无法运行（${detail}）。请安装适用于本平台的 Fathom 安装包，或更正 enginePath。`,
  engineMismatch: ({ path, found, wanted }) =>
    `Fathom 引擎 ${path} 的版本是 ${found}，而插件需要 ${wanted}。如果刚刚升级，请重启 DSH；否则请重新安装 Fathom，或更正 enginePath。`,
  engineCrashing: ({ detail }) =>
    `Fathom 引擎反复退出（${detail}），下次使用时会再次启动。可运行“fathom doctor”排查原因。`,
  nameTaken: ({ name }) =>
    `${name} 已由其他插件提供，Fathom 的同名功能未启用。移除该插件后即可使用。`,
  replaces: ({ names }) =>
    `Fathom 可以取代 ${names.join('、')}；在它们运行期间，同名工具仍由它们提供。请在“插件 → Fathom”中导入数据，然后移除它们。`,
  featureFailed: ({ name, detail }) => `Fathom 的一部分（${name}）出错：${detail}`,
}

export function noticeText(notice: Notice, language = 'en'): string {
  const wording = language.startsWith('zh') ? zh : en
  return wording[notice.kind](notice as never)
}
