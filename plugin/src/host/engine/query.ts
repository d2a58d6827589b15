import { isEngineStopped } from './rpc.ts'
import type { Engine } from './supervisor.ts'

/** Asks the engine something that changes nothing, and so may be asked again if it dies. */
export async function query<Reply>(
  engine: Engine,
  method: string,
  params: object,
  signal?: AbortSignal,
): Promise<Reply> {
  try {
    return await engine.request(method, params, signal)
  } catch (error) {
    if (!isEngineStopped(error)) throw error
    return engine.request(method, params, signal)
  }
}
