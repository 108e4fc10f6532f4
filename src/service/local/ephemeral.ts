// The runtime of `--ephemeral`, as the process that it belongs to sees it.
import { realpathSync } from 'node:fs';
import { acquireLock } from '../../host/lock.js';
import { readOwner, runsOn, writeOwner, type RunRecord } from '../../run/store/run-record.js';
import { commandLockPath, ephemeralDir, removeRuntimeFolder, endRunningCalls } from '../../runtime/ephemeral.js';
import { isEphemeral, pidOf, useRuntime } from '../../runtime/state.js';
import { ephemeralLabel } from '../../runtime/target.js';
import type { Session } from '../cluster/session.js';

function hasEphemeralRuntime(checkout: string): boolean {
  useRuntime(ephemeralDir(checkout));
  const isAlive = pidOf('server', 'keeper') !== null;
  useRuntime(null);
  return isAlive;
}

/** Lets `status` or `stop` in a second terminal reach a checkout's ephemeral runtime while there is one. */
export function joinEphemeral(dir: string): void {
  const checkout = realpathSync(dir);
  if (!isEphemeral() && hasEphemeralRuntime(checkout)) useRuntime(ephemeralDir(checkout));
}

/** A run whose ephemeral runtime died whole passes to the cluster `label`, whose worker then winds it up. */
export function takeOverEphemeralRuns({ loop, dir }: RunRecord, label: string): void {
  const left = runsOn(ephemeralLabel(ephemeralDir(dir)), loop);
  if (left.length === 0 || isEphemeral() || hasEphemeralRuntime(dir)) return;
  removeRuntimeFolder(ephemeralDir(dir));
  for (const ref of left) writeOwner(ref, { firstRunId: '', ...readOwner(ref), cluster: label });
}

/** Gives this process a runtime of its own for the checkout. What it returns leaves no process of that behind. */
export async function enterEphemeral(
  checkout: string,
  onWait: () => void,
): Promise<(session?: Session) => Promise<void>> {
  const { runtimeDown } = await import('../../runtime/control.js');
  useRuntime(ephemeralDir(checkout));
  // Held until this process ends. If that is before the clean-up below, the worker does it.
  await acquireLock(commandLockPath(), onWait);
  return async (session) => {
    if (session) await endRunningCalls(session);
    await runtimeDown();
    removeRuntimeFolder();
  };
}
