const KEPT_MS = 10 * 60_000;
const known = new Map<string, { value: unknown; untilMs: number }>();

/** For answers that seldom change, such as who may write. `key` must name the service and the token. */
export async function remembered<T>(key: string, ask: () => Promise<T>): Promise<T> {
  for (const [each, { untilMs }] of known) if (untilMs <= Date.now()) known.delete(each);
  if (!known.has(key)) known.set(key, { value: await ask(), untilMs: Date.now() + KEPT_MS });
  return known.get(key)?.value as T;
}

/** Maps one item at a time, so that an answer is remembered before it is needed again. */
export async function mapInTurn<T, R>(items: T[], map: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (const item of items) results.push(await map(item));
  return results;
}
