import { proxyActivities, type ActivityOptions } from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';
import { escapeMarkdown } from '../loop/format.js';

/** The worker says which errors are worth another try, and how soon. A missed heartbeat brings one after a crash. */
export const RETRIES = {
  /** Calls, checks and commits. The worker holds their deadlines, and a new worker must adopt them at once. */
  supervised: { startToCloseTimeout: '365 days', retry: { initialInterval: '200ms', maximumInterval: '1s' } },
  /** Reading or writing a few files. */
  brief: { startToCloseTimeout: '5m', retry: { initialInterval: '200ms', maximumInterval: '10s' } },
  /** A person at a terminal waits for the answer. */
  request: { startToCloseTimeout: '1m', retry: { initialInterval: '200ms', maximumAttempts: 8 } },
  /** It may never be delivered, and the loop must still end. */
  notification: { startToCloseTimeout: '2m', retry: { initialInterval: '1s', maximumAttempts: 4 } },
} as const satisfies Record<string, ActivityOptions>;

/** Summaries may have 400 bytes. */
const LABEL_CHARS = 90;

export const labelOf = (text: string): string => escapeMarkdown([...text].slice(0, LABEL_CHARS).join(''));

/** The activities, with a label for the Web UI's timeline. */
export function activitiesNamed(label: string, retries: ActivityOptions = RETRIES.supervised): Activities {
  return proxyActivities<Activities>({ ...retries, heartbeatTimeout: '10s', summary: labelOf(label) });
}
