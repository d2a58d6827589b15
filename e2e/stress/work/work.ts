/** Something that is going on, and into which a kill can be aimed. */
export interface Work {
  /** Settles once every request has been acknowledged, or one has failed. */
  done: Promise<void>
  /** Whether the point that the seed chose for a kill has been reached. */
  isRipe(): boolean
  /** Whether a kill at this instant would cut it off. */
  isUnderWay(): boolean
}

/** Work that is under way from when `hasBegun` holds until `done` settles. */
export function lasting(done: Promise<void>, isRipe: () => boolean, hasBegun = () => true): Work {
  let isOver = false
  const end = (): void => {
    isOver = true
  }
  done.then(end, end)
  return { done, isRipe, isUnderWay: () => !isOver && hasBegun() }
}
