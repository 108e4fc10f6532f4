// Finishes earlier runs that could not save their work, as on a full disk or after the folder moved. Each start does
// this first.
import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText, unlessMissing } from '../../host/files.js';
import { findRepository, type Repository } from '../../host/git/repository.js';
import { LOOP_NAME } from '../../host/home.js';
import { writeRecord } from '../../host/records.js';
import { messageOf, RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { repairLedger } from '../agent/enter-call.js';
import { gitIn } from '../exec/command.js';
import { findLocation, locationPath, locationSchema } from '../store/location.js';
import { checkoutPath, runPath } from '../store/paths.js';
import { findRun, readCheckout, startedRuns } from '../store/run-record.js';
import { Run } from '../store/run.js';
import { SAVED_CANDIDATES_FILE } from '../store/saved-candidates.js';
import { SCENARIOS_DIR } from '../store/scenarios.js';
import { listUnsavedRuns, unsavedRunsPath } from '../store/unsaved-runs.js';
import { takeOverCheckout } from '../upgrade/running.js';
import { claimPath, requireUnclaimed } from '../workspace/claim.js';
import { closePhase, contextOrBlank, leaveLocation, failuresAsWarnings, endRunningCalls } from './clean-up.js';

/** What goes with a checkout when it moves. */
const WAITING_WORK = ['leftover.json', 'kept-calls.json', SAVED_CANDIDATES_FILE, SCENARIOS_DIR, 'yours'];

/** A loop is named after its folder, so the repository itself remembers which loop it last had. */
function movedFrom(run: Run, repo: Repository): string | null {
  const last = readText(join(repo.gitDir, 'ralph-loop'))?.trim() ?? '';
  const dir = LOOP_NAME.test(last) && last !== run.ref.loop ? readCheckout(last)?.dir : undefined;
  return dir && !existsSync(dir) ? last : null;
}

/** Points a run's records at the folder where its checkout is now. */
function relocate(ref: RunRef, dir: string, { root }: Repository): void {
  const [record, location] = [findRun(ref), findLocation(ref)];
  const oldRoot = location?.userRoot ?? location?.repo?.root;
  if (!record || !oldRoot) return;
  const quoted = (path: string): string => JSON.stringify(path).slice(0, -1);
  const moved = JSON.stringify(location)
    .replaceAll(`${quoted(oldRoot)}"`, `${quoted(root)}"`)
    .replaceAll(`${quoted(oldRoot)}/`, `${quoted(root)}/`);
  writeRecord(locationPath(ref), locationSchema.parse(JSON.parse(moved)));
  writeRecord(runPath(ref, 'run.json'), { ...record, dir });
}

async function windUpLate(ref: RunRef): Promise<void> {
  const [record, location] = [findRun(ref), findLocation(ref)];
  if (!record || !location) return;
  for (const run of record.phases.map((phase) => new Run(record, phase))) {
    const [failed] = await endRunningCalls(run, location);
    if (failed) {
      const remedy = `To go on without it, delete ${unsavedRunsPath(ref.loop)}.`;
      throw new RalphError(`The work of run ${ref.run} is not saved yet: ${messageOf(failed.error)} ${remedy}`, {
        cause: failed.error,
      });
    }
    if (!run.isLastPhase) continue;
    await failuresAsWarnings(() => closePhase(contextOrBlank(run, location), []));
    await failuresAsWarnings(() => leaveLocation(contextOrBlank(run, location), {}));
  }
}

export async function finishEarlierRuns(run: Run): Promise<void> {
  if (findLocation(run.ref)) return;
  const { dir, loop } = run.record;
  const repo = await findRepository(dir, run.env);
  // A job run has a worktree, and leaves the checkout to whichever loop works there.
  const hasCheckout = !run.isStartedByJob;
  if (hasCheckout) requireUnclaimed(claimPath(dir, repo), [run.path()]);
  const old = repo && hasCheckout ? movedFrom(run, repo) : null;
  if (repo && old) await gitIn(run, repo.root).attempt(['worktree', 'repair']);
  for (const each of old ? [old, loop] : [loop]) {
    const unsaved = listUnsavedRuns(each).map((name) => ({ loop: each, run: name }));
    for (const ref of unsaved) {
      if (repo && each === old) relocate(ref, dir, repo);
      await windUpLate(ref);
    }
    if (unsaved.length > 0) writeRecord(unsavedRunsPath(each), []);
  }
  for (const name of old ? WAITING_WORK : []) {
    if (!existsSync(checkoutPath(loop, name)))
      unlessMissing(() => renameSync(checkoutPath(old ?? loop, name), checkoutPath(loop, name)));
  }
  if (repo && hasCheckout) writeFileSync(join(repo.gitDir, 'ralph-loop'), `${loop}\n`);
  if (hasCheckout) await takeOverCheckout(run, repo);
  const last = startedRuns(loop).findLast((ref) => ref.run !== run.ref.run);
  if (last) repairLedger(last);
}
