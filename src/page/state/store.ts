import { useEffect, useState } from 'preact/hooks';

/** A value that several parts of the page show. */
export class Store<T> {
  private readonly listeners = new Set<() => void>();

  constructor(public value: T) {}

  set(value: T): void {
    if (value === this.value) return;
    this.value = value;
    for (const listener of [...this.listeners]) listener();
  }

  /** Returns what ends the listening. */
  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, show] = useState(() => store.value);
  useEffect(() => {
    show(() => store.value);
    return store.listen(() => show(() => store.value));
  }, [store]);
  return store.value;
}
