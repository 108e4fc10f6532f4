// Gives a worktree what git does not carry, so that it behaves like the checkout, and tears that down again.
import { existsSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { isBeyondLink, statEntry } from '../../host/entries.js';
import type { Git } from '../../host/git/git.js';
import { exitCodeOf, isClaimed } from '../../host/process/call-folder.js';
import { endTree } from '../../host/process/terminate.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import { runShell, runToEnd, shellCommand, type CommandResult } from '../exec/command.js';
import { removeWhole, removeWorktree } from '../git/worktrees.js';
import type { Dependencies } from '../store/candidates.js';
import { maybeText, text, texts } from '../store/fact-schemas.js';
import { newId } from '../store/paths.js';
import type { PhaseContext } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { bring, stampOfTree } from './clone-files.js';
import { copiedFiles } from './copied-files.js';
import { isEnvFile } from './junk.js';
import { lockFilesIn, managerOf } from './lock-files.js';
import { cloneSubmodules } from './submodule-clones.js';
import { hasGit, usersFolderOf, type GitWorkDir, type WorkDir } from './work-dir.js';

const TEARDOWN_MS = 60_000;

const recordSchema = z.object({
  /** The log folder of the set-up command that began last, until its teardown has run. */
  setUpIn: maybeText,
  /** The lock files for which the set-up or the package manager last passed here. */
  installedFor: maybeText,
  /** By path, the stamp of each file or folder that was brought from elsewhere. */
  brought: z.record(text, text),
  /** What went wrong in teardowns so far. */
  troubles: texts,
});
type SetUpRecord = z.infer<typeof recordSchema>;

const BLANK: SetUpRecord = { setUpIn: null, installedFor: null, brought: {}, troubles: [] };

const recordPathOf = (root: string): string => `${root}.set-up.json`;
const recordOf = ({ root }: WorkDir): SetUpRecord => readRecord(recordPathOf(root), recordSchema) ?? BLANK;
const update = (worktree: WorkDir, change: Partial<SetUpRecord>): SetUpRecord =>
  writeRecord(recordPathOf(worktree.root), { ...recordOf(worktree), ...change });

const locksOf = ({ root, dir }: WorkDir): string => JSON.stringify(lockFilesIn(root, dir));

export interface Supply {
  dependencies: Dependencies;
  /** Whether a package manager may run, where the dependencies were installed from other lock files. */
  mayInstall: boolean;
}

interface Delivery {
  from: string;
  path: string;
  stamp: string;
}

/** What the worktree lacks of `paths`, or has in an older version. */
function dueOf(worktree: WorkDir, from: string, paths: string[]): Delivery[] {
  const { brought } = recordOf(worktree);
  return paths.flatMap((path) => {
    const stamp = from === worktree.root ? null : stampOfTree(from, path);
    return stamp && (stamp !== brought[path] || !statEntry(join(worktree.root, path))) ? { from, path, stamp } : [];
  });
}

async function deliver(worktree: WorkDir, deliveries: Delivery[]): Promise<void> {
  if (deliveries.length === 0) return;
  const withStamps = (stampOf: (delivery: Delivery) => string): Partial<SetUpRecord> => ({
    brought: {
      ...recordOf(worktree).brought,
      ...Object.fromEntries(deliveries.map((each) => [each.path, stampOf(each)])),
    },
  });
  // Half a folder must not pass for the one that was there before.
  update(
    worktree,
    withStamps(() => ''),
  );
  // An agent may edit a package in place, so its files are never shared with the checkout's.
  for (const { from, path } of deliveries)
    await bring({ from, to: worktree.root, mayShare: worktree.kind === 'check' }, path);
  update(
    worktree,
    withStamps(({ stamp }) => stamp),
  );
}

/** Installs where the commit's lock files are not those of the dependencies. Says whether it did. */
async function install(run: Run, worktree: WorkDir, { paths, locks }: Dependencies): Promise<boolean> {
  const differing = Object.entries(lockFilesIn(worktree.root, worktree.dir)).filter(
    ([path, hash]) => locks[path] !== hash,
  );
  const folders = paths.filter((path) => !isEnvFile(path));
  if (differing.length === 0 || folders.length === 0) return false;
  // The package manager must not write through a hard link.
  for (const path of folders) if (!isBeyondLink(worktree.root, path)) await removeWhole(join(worktree.root, path));
  for (const [path] of differing) {
    const place = { ...worktree, dir: join(worktree.root, dirname(path)) };
    if (!(await runShell(run, place, run.path('setup', newId()), managerOf(path)?.install ?? '')).passed) return false;
  }
  return true;
}

async function bringDependencies(run: Run, worktree: WorkDir, { dependencies, mayInstall }: Supply): Promise<boolean> {
  const { root, paths } = dependencies;
  const wasInstalled = recordOf(worktree).installedFor === locksOf(worktree);
  const installs = !wasInstalled && mayInstall && (await install(run, worktree, dependencies));
  if (!wasInstalled && (installs || recordOf(worktree).installedFor))
    update(worktree, { installedFor: installs ? locksOf(worktree) : null, brought: {} });
  const due = dueOf(worktree, root, wasInstalled || installs ? paths.filter(isEnvFile) : paths);
  await deliver(worktree, due);
  return installs || due.length > 0;
}

async function runTeardown(run: Run, worktree: WorkDir): Promise<void> {
  const { setUpIn, troubles } = recordOf(worktree);
  const { teardown } = run.settings();
  // A worker that died may have left the set-up running.
  if (setUpIn && isClaimed(setUpIn) && exitCodeOf(setUpIn) === null) await endTree(setUpIn);
  const command = teardown && { ...shellCommand(run, worktree, teardown), timeoutMs: TEARDOWN_MS };
  // It runs even after `stop --now`.
  const result = command && (await runToEnd(run.path('teardown', newId()), command));
  const trouble = result && !result.passed ? [`(${result.how}): ${result.excerpt.slice(-300).trim()}`] : [];
  update(worktree, { setUpIn: null, installedFor: null, troubles: [...troubles, ...trouble] });
}

/** Undoes the set-up, if one has run, so that the next `setUp` starts from nothing. */
export async function undoSetUp(run: Run, worktree: WorkDir): Promise<void> {
  if (recordOf(worktree).setUpIn) await runTeardown(run, worktree);
  update(worktree, { installedFor: null, brought: {} });
}

async function runSetUp(run: Run, worktree: WorkDir, command: string): Promise<CommandResult | null> {
  if (recordOf(worktree).setUpIn) await runTeardown(run, worktree);
  const logDir = run.path('setup', newId());
  update(worktree, { setUpIn: logDir });
  const result = await runShell(run, worktree, logDir, command);
  if (!result.passed) return { ...result, how: `in the setup command, ${result.how}` };
  update(worktree, { installedFor: locksOf(worktree) });
  return null;
}

interface SetUp {
  /** Whether anything was written into the worktree. */
  wrote: boolean;
  /** The set-up command's result, if it did not pass. */
  failure: CommandResult | null;
}

/** Runs the set-up command, once and again when a lock file changes. Without one it brings the dependencies. */
export async function setUp(context: PhaseContext, worktree: WorkDir, supply: Supply): Promise<SetUp> {
  const { run } = context;
  const { setup } = run.settings();
  const { paths } = await copiedFiles(context);
  const copies = dueOf(worktree, usersFolderOf(context).root, paths);
  await deliver(worktree, copies);
  if (setup && recordOf(worktree).installedFor !== locksOf(worktree))
    return { wrote: true, failure: await runSetUp(run, worktree, setup) };
  if (!setup && hasGit(worktree))
    await cloneSubmodules(worktree.git, usersFolderOf(context).root, worktree.kind === 'check');
  const others = supply.dependencies.paths.filter((path) => !paths.includes(path));
  const rest = { ...supply, dependencies: { ...supply.dependencies, paths: others } };
  const brought = !setup && (await bringDependencies(run, worktree, rest));
  return { wrote: brought || copies.length > 0, failure: null };
}

/** For files that no agent is about to fix. */
export function requireSetUp(failure: CommandResult | null): void {
  if (failure && !failure.halted) throw new RalphError(`The setup command failed: ${failure.excerpt.slice(-600)}`);
}

/** Tears a worktree down and removes it. A teardown that fails is only a note, in which `name` stands for the worktree. */
export async function tearDown(run: Run, worktree: GitWorkDir, main: Git, name: string): Promise<string[]> {
  // With no set-up command, it is the checks or the agent whose leavings the teardown removes.
  const isDue =
    recordOf(worktree).setUpIn !== null || !run.settings().setup || !existsSync(recordPathOf(worktree.root));
  if (isDue && existsSync(worktree.dir)) await runTeardown(run, worktree);
  const { troubles } = recordOf(worktree);
  await removeWorktree(main, worktree.root);
  for (const path of [recordPathOf(worktree.root), worktree.ownershipPath]) rmSync(path, { force: true });
  return [...new Set(troubles)].map((trouble) => `The teardown command failed in ${name} ${trouble}`);
}

/** For a worktree that is made anew, in place of one that a crash left half made. */
export const forgetSetUp = (root: string): void => rmSync(recordPathOf(root), { force: true });
