/** A request that failed, with what it was for: the user may have turned to something else. */

/** By its key in the dictionary. */
export type Task =
  'stop' | 'retry' | 'rename' | 'delete' | 'bringBack' | 'exportPath' | 'exportTree'

export class Failure extends Error {
  constructor(
    readonly task: Task,
    readonly reason: Error,
  ) {
    super(reason.message)
  }
}
