import { UsageError } from '../../loop/errors.js';
import type { Settings } from '../../settings/table.js';

/** Anyone who can read a history can try keys against it as fast as they like. */
const LEAST_SAFE_CHARS = 20;
const HOW_TO_MAKE = 'Make one with `openssl rand -hex 32`, and set it on every machine of the pool.';

export function requirePoolKey(settings: Settings): { key: string; warnings: string[] } {
  const key = settings['pool-key']?.trim();
  if (!key) throw new UsageError(`A pool needs its key in RALPH_POOL_KEY. ${HOW_TO_MAKE}`);
  return {
    key,
    warnings: key.length < LEAST_SAFE_CHARS ? [`RALPH_POOL_KEY is short enough to guess. ${HOW_TO_MAKE}`] : [],
  };
}
