/**
 * The host's tools, in each shape that its `tools` service has had.
 *
 * | Since      | Told by       | Lists an agent's tools | Runs a program's call |
 * |------------|---------------|------------------------|-----------------------|
 * | 0.2.1-rc.1 |               | `schemas`              | `execute`             |
 * | 0.2.1-rc.3 | `setExecutor` | `schemas`              | a pipeline of our own |
 * | 0.2.3      | `setRoot`     | `registrations`        | a pipeline of our own |
 */

import type { CallResult, NestedCall, ToolSchema } from './agent-types.ts'
import type { Agent, Tools } from './types.ts'

export interface Registry {
  get(name: string, agent?: Agent): ToolSchema | undefined
  getAll(agent: Agent): readonly ToolSchema[]
}

interface NewerTools extends Partial<Registry> {
  setExecutor?: unknown
  setRoot?: unknown
  /** Private to the host, which has no public way to the tools that a program may call. */
  registrations?: Registry
}

type Stage = { kind: string; exec: unknown }

interface PipelineModule {
  ToolExecutionPipeline: new (
    ctx: Agent['ctx'],
    source: Pick<Registry, 'get'>,
  ) => {
    prepare(call: NestedCall): Promise<Stage>
    dispatch(exec: unknown): Promise<object>
    complete(exec: unknown, outcome: object): Promise<CallResult>
  }
}

/** Older hosts lack it. */
const PIPELINE = '@deepseek-ai/dsh-tools/pipeline'

/** The tools that are registered, whether a model calls them directly or from `run_code`. */
export function registry(tools: Tools): Registry {
  const newer = tools as NewerTools
  return (
    newer.registrations ?? {
      get: (name, agent) => tools.get(name, agent as Agent),
      getAll: (agent) => newer.getAll?.(agent) ?? tools.schemas(agent),
    }
  )
}

export function canListTools(tools: Tools): boolean {
  return [tools.schemas, (tools as NewerTools).getAll].some((list) => typeof list === 'function')
}

/** Runs a call that a program makes, past the host's policies and guards. */
export async function executeNested(agent: Agent, call: NestedCall): Promise<CallResult> {
  const { tools } = agent.ctx
  const { setExecutor, setRoot } = tools as NewerTools
  if (!setExecutor && !setRoot) return tools.execute(call)

  // Here `execute` takes only what the model could call directly, which is `run_code` alone.
  const { ToolExecutionPipeline }: PipelineModule = await import(PIPELINE)
  const pipeline = new ToolExecutionPipeline(agent.ctx, {
    get: (name) => registry(tools).get(name, agent),
  })
  const stage = await pipeline.prepare(call)
  const outcome = stage.kind === 'dispatch' ? await pipeline.dispatch(stage.exec) : stage
  return pipeline.complete(stage.exec, outcome)
}
