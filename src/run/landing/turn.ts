// The queue's lock. The worker, `undo` and `land` take turns through it, and each first completes a landing that a
// crash cut short.
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { makePrivateDir } from '../../host/files.js';
import { processHost } from '../../host/process/host.js';
import { RalphError } from '../../loop/errors.js';
import { branchRefOf, tipOf, withIndexLocked } from '../git/branch-and-index.js';
import { addDecision } from '../store/decisions.js';
import { mustEnd } from '../store/halt.js';
import { checkoutPath } from '../store/paths.js';
import {
  dropPendingLanding,
  readPendingLanding,
  writePendingLanding,
  type PendingLanding,
} from '../store/pending-landing.js';
import { BLANK_STATE } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { inTurn } from '../store/turns.js';
import { followLanding } from '../workspace/follow-landing.js';
import { currentSurprise, requireNoSurpriseNow } from '../workspace/surprise.js';
import { mainOf, type GitWorkDir } from '../workspace/work-dir.js';

const POLL_MS = 50;
/** A run that must end still saves its work, if its turn comes this soon. */
const LAST_WAIT_MS = 5000;

/** By lock, what releases it. On a full disk that can fail, and the next turn then keeps the lock that it has. */
const releases = new Map<string, () => void>();

async function takeLock(run: Run, dir: string): Promise<() => void> {
  makePrivateDir(dir);
  for (let endingMs = 0; ; await sleep(POLL_MS)) {
    const release = processHost.tryLock(dir);
    if (release) return release;
    run.onQueueBusy?.();
    if (mustEnd(run) && (endingMs += POLL_MS) > LAST_WAIT_MS)
      throw new RalphError('Another landing in this checkout has not ended, and this one could wait no longer.');
  }
}

const folderOf = (run: Run, { location, taskFile, progressFile }: PendingLanding): GitWorkDir =>
  mainOf({ run, location, state: { ...BLANK_STATE, taskFile, progressFile } });

function recordDecision(run: Run, { decision }: PendingLanding): void {
  decision?.tasks.forEach((task, index) =>
    addDecision(run.ref.loop, `${decision.id}-${index}`, task, decision.choice, decision.by),
  );
}

/** Moves the branch if it still stands at `from`, and only then brings its folder up to date. Null if it has moved. */
export async function moveAndFollow(run: Run, landing: PendingLanding, why: string): Promise<string[] | null> {
  const { from, to, isCheckedOut } = landing;
  const folder = folderOf(run, landing);
  async function move(follow: () => Promise<string[]>): Promise<string[] | null> {
    writePendingLanding(run.ref.loop, landing);
    return (await folder.git.moveRef(branchRefOf(folder), from, to, why)) ? follow() : null;
  }
  const notes = isCheckedOut
    ? await withIndexLocked(folder, async (env) => {
        await requireNoSurpriseNow(folder);
        return move(() => followLanding(folder, landing, env));
      })
    : await move(() => Promise.resolve([]));
  if (notes) recordDecision(run, landing);
  dropPendingLanding(run.ref.loop);
  return notes;
}

async function completeLanding(run: Run, landing: PendingLanding): Promise<void> {
  const folder = folderOf(run, landing);
  const tip = existsSync(folder.root) ? await tipOf(folder) : null;
  const hasMoved = tip === landing.to || (tip && landing.to && (await folder.git.isAncestor(landing.to, tip)));
  if (landing.isCheckedOut && existsSync(folder.root)) {
    // This also removes the lock that the crash left on the index.
    await withIndexLocked(folder, async (env) => {
      if (hasMoved && !(await currentSurprise(folder))) await followLanding(folder, { ...landing, to: tip }, env);
    });
  }
  if (hasMoved) recordDecision(run, landing);
  dropPendingLanding(run.ref.loop);
}

/** Runs `work` while no branch of this checkout can move through the queue. */
export function inQueueTurn<T>(run: Run, work: () => Promise<T>): Promise<T> {
  const dir = checkoutPath(run.ref.loop, 'landing-lock');
  return inTurn(dir, async () => {
    const release = releases.get(dir) ?? (await takeLock(run, dir));
    releases.set(dir, release);
    try {
      const pending = readPendingLanding(run.ref.loop);
      if (pending) await completeLanding(run, pending);
      return await work();
    } finally {
      release();
      releases.delete(dir);
    }
  });
}

/** For whoever is about to read the folder's plan. */
export async function awaitLanding(run: Run): Promise<void> {
  if (readPendingLanding(run.ref.loop)) await inQueueTurn(run, () => Promise.resolve());
}

/** For a step that changes the run's state and reads or touches the branch's folder. */
export const inRunsTurn = <T>(run: Run, work: () => Promise<T>): Promise<T> =>
  inTurn(run.ref.loop, () => inQueueTurn(run, work));
