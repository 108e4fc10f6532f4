import { KEYS, type Key } from './table.js';

/** A request has a plan, a branch and a loop of its own, and nobody watches it. Settings that say otherwise do not apply. */
export const NOT_FOR_REQUESTS: Key[] = [
  'task-file',
  'progress-file',
  'only',
  'skip-held',
  'audit',
  'prompt',
  'prompt-file',
  'interactive',
  'step',
  'yes',
  'parallel',
  'pool',
  'branch',
  'worktree',
  'push',
  'tracker',
  'log-truncate',
  'ephemeral',
];

export const REQUEST_KEYS = KEYS.filter((key) => !NOT_FOR_REQUESTS.includes(key));
