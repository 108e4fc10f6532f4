const RANKS: [RegExp, number][] = [
  [/critical|urgent|highest|must/i, 0],
  [/high/i, 1],
  [/medium|normal|should/i, 2],
  [/low|could|info/i, 3],
];

/** Lower goes first. Null when the value is no priority we know. */
export function rankOf(priority: string): number | null {
  const number = /^p?(-?\d+(?:\.\d+)?)\b/i.exec(priority.trim());
  return number ? Number(number[1]) : (RANKS.find(([pattern]) => pattern.test(priority))?.[1] ?? null);
}
