// Gives a worktree what git does not carry, so that it behaves like the checkout.
import { constants, cpSync, existsSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Git } from '../../host/git/git.js';
import { relativePath } from '../../host/paths.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import { runShell, runToEnd, shellCommand, type CommandResult } from '../exec/command.js';
import { text } from '../store/fact-schemas.js';
import { newId } from '../store/paths.js';
import type { Run } from '../store/run.js';
import { lockStamp } from './lock-files.js';
import { notingOutputs } from './recapture.js';
import type { WorkDir } from './work-dir.js';

const COPY = { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE };

const TEARDOWN_MS = 60_000;

const stampPathOf = (run: Run, { root }: WorkDir): string => run.path('setup', `${root.split(/[\\/]/).at(-1)}.json`);

const stampOf = ({ root, dir }: WorkDir): string => lockStamp([root, dir]);

/** Whether `setup` has passed in a worktree since a lock file last changed. A checkout is the user's to install. */
export const isInstalled = (run: Run, workDir: WorkDir): boolean =>
  !run.settings().setup ||
  workDir.kind === 'checkout' ||
  readRecord(stampPathOf(run, workDir), text) === stampOf(workDir);

/** Runs `setup` where it is due, and returns its result if it does not pass. */
export async function tryInstall(run: Run, workDir: WorkDir): Promise<CommandResult | null> {
  if (isInstalled(run, workDir)) return null;
  const result = await runShell(run, workDir, run.path('setup', newId()), run.settings().setup ?? '');
  if (!result.passed) return { ...result, how: `in the setup command, ${result.how}` };
  writeRecord(stampPathOf(run, workDir), stampOf(workDir));
  return null;
}

/** For files that no agent is about to mend. */
export async function requireInstalled(run: Run, workDir: WorkDir): Promise<void> {
  const failure = await tryInstall(run, workDir);
  if (failure && !failure.halted) throw new RalphError(`The setup command failed: ${failure.excerpt.slice(-600)}`);
}

/** Husky keeps its hooks in a folder that git ignores, and git runs none where that is missing. */
async function copyHooks(users: Git, root: string): Promise<void> {
  const hooks = (await users.attempt(['config', '--path', 'core.hooksPath'])).stdout;
  const from = resolve(users.root, hooks);
  const isInside = hooks !== '' && !relativePath(root, resolve(root, hooks)).startsWith('..');
  if (isInside && existsSync(from) && !hooks.startsWith('.git/'))
    cpSync(from, join(root, hooks), { ...COPY, force: false });
}

/** `users` is the user's own checkout. */
export function setUpWorktree(run: Run, workDir: WorkDir, users: Git): Promise<void> {
  return notingOutputs(workDir, async () => {
    for (const path of run.settings().copy) {
      const from = join(run.record.dir, path);
      if (existsSync(from)) cpSync(from, join(workDir.dir, path), COPY);
    }
    await copyHooks(users, workDir.root);
    rmSync(stampPathOf(run, workDir), { force: true });
    await (run.record.mayBeginBroken ? tryInstall : requireInstalled)(run, workDir);
  });
}

/** Runs `teardown` in a worktree that is about to go, even after `stop --now`. A failure is only a note. */
export async function tearDownWorktree(run: Run, workDir: WorkDir, name: string): Promise<string[]> {
  const { teardown } = run.settings();
  if (!teardown) return [];
  const command = { ...shellCommand(run, workDir, teardown), timeoutMs: TEARDOWN_MS };
  const logDir = run.path('teardown', `${run.phase}-${name}`);
  const { passed, how, excerpt } = await notingOutputs(workDir, () => runToEnd(logDir, command));
  return passed ? [] : [`The teardown command failed in ${name} (${how}): ${excerpt.slice(-300).trim()}`];
}
