// Finds what a call wrote outside the folder that it was given.
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { unlessMissing } from '../../host/files.js';
import { findRepository } from '../../host/git/repository.js';
import { canonicalPath, isInFolder } from '../../host/paths.js';
import { listSome } from '../../loop/format.js';
import { limitsOf } from '../store/budget.js';
import type { PhaseContext } from '../store/phase-state.js';
import { inTurn } from '../store/turns.js';
import { claimPath, isInUse } from './claim.js';
import { stampsOf } from './ownership.js';
import { readFolder } from './read-folder.js';
import { usersFolderOf, type WorkDir } from './work-dir.js';

/** By path, the stamps of the uncommitted files in the user's checkout. */
type CheckoutFiles = Record<string, string | null>;

/** Null when an agent works in the checkout itself: this one, or that of a loop beside this job run. Null too on a pool. */
export async function readCheckoutFiles(context: PhaseContext, workDir: WorkDir): Promise<CheckoutFiles | null> {
  const users = usersFolderOf(context);
  if (workDir.kind === 'checkout' || !existsSync(users.root)) return null;
  if (workDir.kind === 'lane' && limitsOf(context.run).pool) return null;
  if (context.run.isStartedByJob && isInUse(claimPath(users.dir, await findRepository(users.root, context.run.env))))
    return null;
  // In the middle of a landing, the files that it brings look uncommitted.
  return inTurn(users.root, async () => stampsOf((await readFolder(users)).files));
}

export interface CallTrace {
  /** The paths that the agent's tools wrote to. Those outside its folder are absolute. */
  written: string[];
  /** Folders outside the project that it may write to. */
  allowed: string[];
  /** Whether its commands name the checkout; null if its output shows no tools. */
  namesCheckout: boolean | null;
  hasWork: boolean;
}

/** A person may have saved a file in the checkout too. Only a write that is surely the agent's is a flag. */
export async function findOutsideWrites(
  context: PhaseContext,
  workDir: WorkDir,
  before: CheckoutFiles | null,
  { written, allowed, namesCheckout, hasWork }: CallTrace,
): Promise<{ flags: string[]; notes: string[] }> {
  const { root } = usersFolderOf(context);
  const isOutside = (path: string): boolean => {
    const real = unlessMissing(() => canonicalPath(path)) ?? path;
    if (isInFolder(real, workDir.root)) return false;
    return isInFolder(real, root) || !allowed.some((place) => isInFolder(path, place) || isInFolder(real, place));
  };
  const now = before && (await readCheckoutFiles(context, workDir));
  const changed = Object.entries(now ?? {}).flatMap(([path, stamp]) => (before?.[path] === stamp ? [] : path));
  const isAgents = namesCheckout ?? !hasWork;
  const sure = [
    ...written.filter((path) => isAbsolute(path) && isOutside(path)),
    ...(isAgents ? changed.map((path) => join(root, path)) : []),
  ];
  const doubtful = !isAgents && namesCheckout === null ? changed : [];
  const note = `${listSome(doubtful)} changed in your checkout during the call. If that was not you, the agent wrote outside its worktree.`;
  return {
    flags: sure.length > 0 ? [`Wrote outside its folder: ${listSome([...new Set(sure)])}.`] : [],
    notes: doubtful.length > 0 ? [note] : [],
  };
}
