const MOST_KEPT = 200;

const known = new Map<string, Promise<unknown>>();

/** For a result that `key` alone decides. Keys name their run, since git may have pruned what an earlier one made. */
export function remember<T>(key: string, work: () => Promise<T>): Promise<T> {
  if (!known.has(key)) {
    const result = work();
    known.set(key, result);
    result.catch(() => known.delete(key));
  }
  for (const oldest of known.keys()) if (known.size > MOST_KEPT) known.delete(oldest);
  return known.get(key) as Promise<T>;
}
