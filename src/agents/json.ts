// Event shapes change from release to release, so every field is read through one of these: a wrong type reads as empty.

export type Json = Record<string, unknown>;

function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): Json {
  return isObject(value) ? value : {};
}

export function asObjects(value: unknown): Json[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** A count, a price or a time: never negative, and small enough that sums stay finite. */
export function asAmount(value: unknown): number {
  return typeof value === 'number' && value > 0 && value <= Number.MAX_SAFE_INTEGER ? value : 0;
}

export function parseObject(line: string): Json | null {
  const text = line.trim();
  // A failed parse is slow, and junk can come by the million lines.
  if (!text.endsWith('}') || !/^\{\s*"[^"]*"\s*:/.test(text)) return null;
  try {
    return asObject(JSON.parse(text));
  } catch {
    return null;
  }
}
