import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { loopNameOf } from '../../host/home.js';
import { projectOf } from '../../loop/command-line.js';
import { UsageError } from '../../loop/errors.js';
import { checkoutPath, listRequestLoops } from '../../run/store/paths.js';

export { shortestNameOf } from '../../run/store/paths.js';

/** The one of `names` that `given` stands for: the whole name, its project, or its start. */
export function pickName(given: string, names: string[]): string | null {
  const wanted = given.toLowerCase();
  const exact = names.filter((name) => name === wanted || name.replace(/-[^-]*@.*$/, '') === wanted);
  const matches = exact.length > 0 ? exact : names.filter((name) => name.startsWith(wanted));
  if (matches.length > 1) throw new UsageError(`"${given}" could be any of: ${matches.join(', ')}.`);
  return matches[0] ?? null;
}

/** The loop of this folder, or of the nearest one above it that has had a run. */
export function loopHere(dir: string): string | null {
  const name = loopNameOf(dir);
  if (existsSync(checkoutPath(name, 'runs'))) return name;
  return dirname(dir) === dir ? null : loopHere(dirname(dir));
}

/** The loop of the request on this machine that has this name, or this very loop. It may have no workflow yet. */
export const requestNamed = (given: string | undefined): string | undefined =>
  given ? listRequestLoops().find((loop) => given === loop || given === projectOf(loop)) : undefined;
