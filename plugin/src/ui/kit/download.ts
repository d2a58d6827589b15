/** The browser reads the file's address some time after the click. */
const KEEP_MS = 60_000

/** Has the browser save `text`. It makes the name fit the file system itself. */
export function download(name: string, text: string, type: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }))
  Object.assign(document.createElement('a'), { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS)
}
