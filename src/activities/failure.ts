// Turns an error into a Temporal failure: retried until the machine recovers, final with a remedy, or retried a few
// times.
import { existsSync } from 'node:fs';
import { activityInfo } from '@temporalio/activity';
import { ApplicationFailure, CancelledFailure } from '@temporalio/common';
import { requireDiskSpace } from '../host/disk.js';
import { homePath } from '../host/home.js';
import { packagePath } from '../host/install.js';
import { messageOf, PassingTrouble, RalphError, ServiceAway } from '../loop/errors.js';
import { clip, oneLine } from '../loop/format.js';
import { mustEnd } from '../run/store/halt.js';
import type { Run } from '../run/store/run.js';

/** Retries after a crash are unlimited, so errors are counted here and not by Temporal. */
const MOST_ERRORS = 5;
const LONGEST_DELAY_MS = 10_000;
const SHORTAGES = new Set(['ENOSPC', 'EDQUOT', 'EMFILE', 'ENFILE', 'ENOMEM', 'EAGAIN']);
const PACKAGE_FILES = ['dist/build-id', 'assets/supervise.sh', 'prompts/build.md'];

const errors = new Map<string, number>();

function passingTroubleOf(error: unknown, run: Run | undefined): string | null {
  try {
    requireDiskSpace([homePath(), ...(run ? [run.record.dir] : [])]);
  } catch (full) {
    return messageOf(full);
  }
  if (!PACKAGE_FILES.every((file) => existsSync(packagePath(file))))
    return 'ralph-client is being replaced. The loop goes on once it is installed again.';
  const isShortage = error instanceof PassingTrouble || SHORTAGES.has((error as NodeJS.ErrnoException).code ?? '');
  return isShortage ? messageOf(error) : null;
}

export function failureOf(error: unknown, run: Run | undefined, redact = run?.redact): Error {
  if (error instanceof CancelledFailure) return error;
  const { workflowExecution, activityId, attempt, activityType } = activityInfo();
  const safe = (text: string): string => clip(oneLine(redact?.(text) ?? text), 1000);
  const trouble = passingTroubleOf(error, run);
  if (trouble) {
    // A run that must end leaves its last call for the next start. Its end is still written once there is room.
    const nonRetryable = run !== undefined && activityType !== 'finish' && mustEnd(run);
    const nextRetryDelay = Math.min(250 * 2 ** attempt, LONGEST_DELAY_MS);
    return ApplicationFailure.create({ message: safe(trouble), type: 'PassingTrouble', nonRetryable, nextRetryDelay });
  }
  const id = `${workflowExecution?.runId} ${activityId}`;
  const count = (errors.get(id) ?? 0) + 1;
  const nonRetryable = error instanceof RalphError || count >= MOST_ERRORS;
  if (nonRetryable) errors.delete(id);
  else errors.set(id, count);
  if (!(error instanceof RalphError)) console.error(error);
  const type = error instanceof Error ? error.name : 'Error';
  // A job waits out an outage in its workflow, where the wait can be seen and a stop is heard.
  const details = error instanceof ServiceAway ? [{ service: error.service, waitMs: error.waitMs }] : undefined;
  return ApplicationFailure.create({ message: safe(messageOf(error)), type, nonRetryable, details });
}
