// The command's side of `--ephemeral`.
import { realpathSync } from 'node:fs';
import { acquireLock } from '../../host/lock.js';
import { messageOf } from '../../loop/errors.js';
import { readOwner, runsOn, writeOwner, type RunRecord } from '../../run/store/run-record.js';
import { commandLockPath, ephemeralDir, removeRuntimeFolder, windUp } from '../../runtime/ephemeral.js';
import { isEphemeral, pidOf, useRuntime } from '../../runtime/state.js';
import { ephemeralLabel } from '../../runtime/target.js';
import type { Loop } from '../cluster/loop-handle.js';
import { say } from '../../client/terminal.js';

/** What a CI runner, `docker stop` and a closed terminal send. */
const ENDING_SIGNALS = ['SIGTERM', 'SIGHUP'];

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

/** Begins and follows a loop on a runtime of its own, and leaves no process behind, however that ends. */
export async function runEphemeral<S extends { loop: Loop }, T>(
  checkout: string,
  begin: () => Promise<S>,
  follow: (started: S) => Promise<T>,
): Promise<T> {
  const { runtimeDown } = await import('../../runtime/control.js');
  useRuntime(ephemeralDir(checkout));
  // Held until this process ends. If that is before the clean-up below, the worker does it.
  await acquireLock(commandLockPath(), () => say('Waiting for another `start --ephemeral` in this checkout…'));
  let loop: Loop | undefined;
  try {
    const started = await begin();
    loop = started.loop;
    const stop = (): void => {
      say('Stopping now. The work so far is kept.', 'yellow');
      started.loop.stop({ now: true }).catch((error: unknown) => say(messageOf(error), 'yellow'));
    };
    for (const signal of ENDING_SIGNALS) process.on(signal, stop);
    return await follow(started);
  } finally {
    if (loop) await windUp(loop.session);
    await runtimeDown();
    removeRuntimeFolder();
  }
}
