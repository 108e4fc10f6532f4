import { proxyActivities, type ActivityOptions } from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';
import { escapeMarkdown } from '../loop/format.js';

/** The worker holds every real deadline. A missed heartbeat is what brings a retry after a crash. */
const PATIENT: ActivityOptions = {
  startToCloseTimeout: '365 days',
  heartbeatTimeout: '10s',
  retry: { initialInterval: '200ms', maximumInterval: '1s' },
};

/** Summaries may have 400 bytes. */
const LABEL_CHARS = 90;

export const labelOf = (text: string): string => escapeMarkdown([...text].slice(0, LABEL_CHARS).join(''));

/** The activities, with a label for the Web UI's timeline. */
export function labelled(label: string, options: ActivityOptions = {}): Activities {
  return proxyActivities<Activities>({ ...PATIENT, ...options, summary: labelOf(label) });
}
