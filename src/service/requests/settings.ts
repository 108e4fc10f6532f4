// The settings that a request runs with.
import { UsageError } from '../../loop/errors.js';
import { planRun, type PlannedRun } from '../../run/start/request.js';
import { lowerCap } from '../../run/store/budget.js';
import { NOT_FOR_REQUESTS } from '../../settings/for-requests.js';
import { defaultSettings, type Flags } from '../../settings/resolve.js';
import type { Key } from '../../settings/table.js';
import type { Place } from '../context.js';

/** Limits that can lower the project's, and never raise them. */
export interface Cap {
  maxCostUsd?: number;
  maxIterations?: number;
}

export const without = (flags: Flags, keys: Key[]): Flags =>
  Object.fromEntries(Object.entries(flags).filter(([key]) => !keys.includes(key as Key)));

export function requireFit(given: Flags): void {
  const unfit = NOT_FOR_REQUESTS.find((key) => given[key] !== undefined);
  if (unfit)
    throw new UsageError(`A request has a plan, a branch and a loop of its own, so --${unfit} cannot go with it.`);
}

/** The place, with what a request never has taken out of its flags. With a task file named, none is searched for. */
export const forRequest = (place: Place): Place => ({
  ...place,
  flags: { ...without(place.flags, NOT_FOR_REQUESTS), 'task-file': 'none', ephemeral: false },
});

export async function planRequest(place: Place, { maxCostUsd, maxIterations }: Cap = {}): Promise<PlannedRun> {
  const planned = await planRun({ ...forRequest(place), words: ['build'] });
  const { settings, sources } = planned.record.resolved;
  const defaults = defaultSettings();
  for (const key of NOT_FOR_REQUESTS.filter((each) => each !== 'task-file')) {
    Object.assign(settings, { [key]: defaults[key] });
    sources[key] = 'default';
  }
  // All its work is held for a person anyway, with its flags and its evidence.
  if (!settings.merge) settings.strict = false;
  for (const [key, cap] of [
    ['max-cost', maxCostUsd],
    ['max-iterations', maxIterations],
  ] as const) {
    if (!cap) continue;
    settings[key] = lowerCap(settings[key], cap);
    // As a flag, it still holds after a retry.
    sources[key] = `--${key}`;
  }
  return planned;
}
