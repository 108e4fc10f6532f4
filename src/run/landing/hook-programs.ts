// Finds and runs git's commit hooks. `git commit` would run them too, but it moves the branch before anything that
// they have changed can be checked.
import { accessSync, constants } from 'node:fs';
import { join, resolve } from 'node:path';
import { runCommand, type CommandResult } from '../exec/command.js';
import { sandboxed } from '../exec/sandbox.js';
import type { PhaseContext } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { mainOf, usersFolderOf, type GitWorkDir } from '../workspace/work-dir.js';

export const HOOK_NAMES = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'] as const;
export type HookName = (typeof HOOK_NAMES)[number];

export interface Hooks {
  /** Absolute, or relative to the top of each worktree. */
  folder: string;
  /** Those that are files there, and those that git's config defines, as it can from 2.54 on. */
  files: HookName[];
  configured: HookName[];
  /** Whether commits are signed. */
  signs: boolean;
}

export interface Refusal extends CommandResult {
  hook: HookName;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export async function findHooks(context: PhaseContext): Promise<Hooks> {
  const { git, root, repo } = mainOf(context);
  const { stdout } = await git.attempt([
    'config',
    '--get-regexp',
    '^(core\\.hookspath|commit\\.gpgsign|hook\\..*\\.event)$',
  ]);
  const folder = /^core\.hookspath/m.test(stdout)
    ? await git.run(['config', '--path', 'core.hooksPath'])
    : join(repo.commonDir, 'hooks');
  const roots = [root, usersFolderOf(context).root];
  return {
    folder,
    files: HOOK_NAMES.filter((name) => roots.some((each) => isProgram(resolve(each, folder, name)))),
    configured: HOOK_NAMES.filter((name) => stdout.split('\n').some((line) => line.endsWith(`.event ${name}`))),
    signs: /^commit\.gpgsign/m.test(stdout),
  };
}

export const hasHook = ({ files, configured }: Hooks, name: HookName): boolean =>
  [...files, ...configured].includes(name);

export interface HookPlace {
  run: Run;
  folder: GitWorkDir;
  hooks: Hooks;
  /** The index that holds the commit. */
  index: string;
}

/** Runs a hook once for each `logDir`. Null if it passes, or if there is none. */
export async function runHook(
  { run, folder, hooks, index }: HookPlace,
  logDir: string,
  hook: HookName,
  args: string[] = [],
): Promise<Refusal | null> {
  // A folder inside .git is the checkout's, whichever worktree asks.
  const program = resolve(folder.root, hooks.folder.replace(/^\.git(?=\/)/, folder.repo.commonDir), hook);
  if (!hooks.configured.includes(hook) && !isProgram(program)) return null;
  // Through an alias a hook gets git's own shell and variables, on every system.
  const argv = hooks.configured.includes(hook)
    ? ['git', 'hook', 'run', hook, '--', ...args]
    : ['git', '-c', 'alias.run-hook=!"$RALPH_HOOK"', 'run-hook', ...args];
  const env = { ...folder.git.env, GIT_INDEX_FILE: index, GIT_EDITOR: ':', RALPH_HOOK: program };
  const command = sandboxed(run, folder, { argv, cwd: folder.root, env, timeoutMs: 0 });
  // Work that has passed its checks is committed even when a stop comes in between.
  const result = await runCommand(run, logDir, command, { windsUp: true });
  return result.passed ? null : { ...result, hook };
}

/** It runs where the user would expect it, on the branch as it now stands. Git ignores its result too. */
export async function runPostCommit(context: PhaseContext, hooks: Hooks, dir: string): Promise<void> {
  const folder = mainOf(context);
  const place = { run: context.run, folder, hooks, index: join(folder.repo.gitDir, 'index') };
  if (hasHook(hooks, 'post-commit')) await runHook(place, join(dir, 'post-commit'), 'post-commit');
}
