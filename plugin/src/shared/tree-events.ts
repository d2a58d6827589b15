/** What the event stream's topic `tree:<id of the main conversation>` tells a page. */

export type TreeEvent =
  /** Ask for the tree again. Sent first on each connection. */
  | { type: 'changed' }
  /** More of the answer that is being written or, if `fresh`, all of it so far. */
  | { type: 'text'; session: string; turn: number; text: string; fresh: boolean }
