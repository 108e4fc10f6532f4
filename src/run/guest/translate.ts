// Replaces the home machine's paths with the host's in an order and its prompt, and the other way round in the result.
import { escapeRegExp } from '../../loop/format.js';

/** A path at home, and what stands for it on the host. */
export type Places = [home: string, here: string][];

/** Changes every text in a value, but for the contents of files. */
export function mapTexts<T>(value: T, change: (text: string) => string): T {
  return JSON.parse(JSON.stringify(value), (key, each: unknown) =>
    typeof each === 'string' && key !== 'base64' ? change(each) : each,
  ) as T;
}

function replacing(pairs: Places): (text: string) => string {
  const known = new Map(pairs);
  // The longest first, since one folder may hold another.
  const paths = [...known.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(`(?:${paths.map(escapeRegExp).join('|')})(?![\\w-])`, 'g');
  return (text) => text.replace(pattern, (found) => known.get(found) ?? found);
}

export const toHost = <T>(value: T, places: Places): T => mapTexts(value, replacing(places));

export const toHome = <T>(value: T, places: Places): T =>
  mapTexts(value, replacing(places.map(([home, here]) => [here, home])));
