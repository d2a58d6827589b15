import { setTimeout as sleep } from 'node:timers/promises'

/** It only ends a hang: nothing is judged by how long it takes. */
const PATIENCE_MS = 90_000

/** Waits for `probe` to give something, and returns that. */
export async function until<T>(
  what: string,
  probe: () => T | Promise<T>,
  everyMs = 25,
): Promise<Exclude<T, false | undefined>> {
  for (const end = performance.now() + PATIENCE_MS; performance.now() < end; await sleep(everyMs)) {
    const found = await probe()
    if (found !== false && found !== undefined) return found as Exclude<T, false | undefined>
  }
  throw new Error(`It never came to pass that ${what}.`)
}

/** Fails if `work` hangs. */
export function unlessStuck<T>(what: string, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`${what} hangs.`)), 2 * PATIENCE_MS)
    work.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}
