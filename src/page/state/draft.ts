import { useState } from 'preact/hooks';

/** State that lasts through a reload and a visit to another screen, so that nothing typed is lost. */
export function useDraft<T>(name: string, empty: T): [T, (value: T) => void] {
  const [, repaint] = useState(0);
  const stored = sessionStorage.getItem(name);
  function set(value: T): void {
    if (JSON.stringify(value) === JSON.stringify(empty)) sessionStorage.removeItem(name);
    else sessionStorage.setItem(name, JSON.stringify(value));
    repaint((count) => count + 1);
  }
  return [stored === null ? empty : (JSON.parse(stored) as T), set];
}
