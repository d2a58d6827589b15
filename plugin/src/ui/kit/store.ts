import { useCallback, useSyncExternalStore } from 'react'
import type { Dispose, Store } from '../dsh/types.ts'

/** A value that components can follow with {@link useStore}. */
export class Cell<T> implements Store<T> {
  private readonly listeners = new Set<() => void>()

  constructor(private value: T) {}

  getSnapshot(): T {
    return this.value
  }

  subscribe(listener: () => void): Dispose {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  set(value: T): void {
    this.value = value
    for (const listener of this.listeners) listener()
  }
}

export function useStore<T>(store: Store<T>): T {
  const subscribe = useCallback((listener: () => void) => store.subscribe(listener), [store])
  return useSyncExternalStore(subscribe, () => store.getSnapshot())
}
