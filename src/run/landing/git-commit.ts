// `git commit` with the repository's hooks and signer, from an index of its own, so that it holds one tree and no more.
import { copyFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseObject } from '../../agents/json.js';
import { readText, unlessMissing } from '../../host/files.js';
import { LONG_PATHS, SYNCED } from '../../host/git/git.js';
import { isClaimed } from '../../host/process/call-folder.js';
import { once } from '../../host/records.js';
import { branchRefOf, unlock } from '../workspace/git-writes.js';
import type { GitWorkDir } from '../workspace/work-dir.js';
import { runCommand, type CommandResult } from '../exec/command.js';
import { sandboxed } from '../exec/sandbox.js';
import { maybeText } from '../store/fact-schemas.js';
import type { Run } from '../store/run.js';

export interface Made {
  commit: string;
  parent: string | null;
  tree: string;
  subject: string;
  /** Whether it is the tip of the run's branch. */
  isTip: boolean;
}

export interface Refusal extends CommandResult {
  /** The hook that failed; null when git itself did, as with a signer that fails. */
  hook: string | null;
}

interface CommitRequest {
  tree: string;
  parent: string | null;
  /** Finds the commit again in the reflog. */
  label: string;
}

/** Git would start it in the background, where the supervisor ends it half done. */
const NO_MAINTENANCE = ['-c', 'maintenance.auto=false'];

/** They lie in git's folder, which the sandbox lets a commit write to. */
const indexOf = ({ repo }: GitWorkDir): string => join(repo.gitDir, 'ralph-index');
const traceOf = ({ repo }: GitWorkDir): string => join(repo.gitDir, 'ralph-trace');

/** A copy of the user's index keeps git from reading every file again. */
async function fillIndex(workDir: GitWorkDir, tree: string): Promise<void> {
  const index = indexOf(workDir);
  for (const path of [index, `${index}.lock`, traceOf(workDir)]) rmSync(path, { force: true });
  unlessMissing(() => copyFileSync(join(workDir.repo.gitDir, 'index'), index));
  await workDir.git.run(['read-tree', '--reset', tree], { env: { GIT_INDEX_FILE: index } });
}

/** Git's exit code is 1 for any hook, but its trace says which one failed. */
function failedHook(workDir: GitWorkDir): string | null {
  const events = (readText(traceOf(workDir)) ?? '').split('\n').map((line) => parseObject(line) ?? {});
  const own = events.filter(({ sid }) => sid === events[0]?.sid);
  const failed = own.findLast(({ event, code }) => event === 'child_exit' && code !== 0);
  const name = own.find(({ event, child_id }) => event === 'child_start' && child_id === failed?.child_id)?.hook_name;
  return typeof name === 'string' ? name : null;
}

async function findMade(workDir: GitWorkDir, { label, parent }: CommitRequest): Promise<Made | null> {
  const search = ['--walk-reflogs', '--fixed-strings', `--grep-reflog=${label}: `, '--max-count=1'];
  const { stdout } = await workDir.git.attempt([
    'log',
    '--no-show-signature',
    ...search,
    `--decorate-refs=${branchRefOf(workDir)}`,
    '--format=%H%n%P%n%T%n%D%n%s%n%gs',
    'HEAD',
    '--',
  ]);
  const [commit, parents, tree = '', refs, subject = '', reflog = ''] = stdout.split('\n');
  // A hook's own reset is labelled too.
  const isOurs = commit && commit !== parent && subject.startsWith(reflog.slice(label.length + 2));
  return isOurs ? { commit, parent: parents || null, tree, subject, isTip: refs !== '' } : null;
}

/** Runs a command with the index holding `tree`, once for each `logDir`. */
export async function runOnTree(
  run: Run,
  workDir: GitWorkDir,
  logDir: string,
  {
    tree,
    argv,
    stdin,
    env,
    isDone,
  }: { tree: string; argv: string[]; stdin?: string; env?: object; isDone?: () => Promise<boolean> },
): Promise<CommandResult> {
  if (!isClaimed(logDir)) await fillIndex(workDir, tree);
  const all = { ...workDir.git.env, GIT_INDEX_FILE: indexOf(workDir), ...env };
  const command = sandboxed(run, workDir, { argv, cwd: workDir.root, env: all, stdin, timeoutMs: 0 });
  // Work that has passed its checks is committed even when a stop comes in between.
  const result = await runCommand(run, logDir, command, { isDone, windsUp: true });
  rmSync(indexOf(workDir), { force: true });
  return result;
}

async function gitCommit(
  run: Run,
  workDir: GitWorkDir,
  logDir: string,
  request: CommitRequest,
  message: string,
): Promise<Made | Refusal> {
  const argv = [
    'git',
    ...SYNCED,
    ...LONG_PATHS,
    ...NO_MAINTENANCE,
    'commit',
    '--quiet',
    '--allow-empty',
    '--cleanup=whitespace',
    '--file=-',
  ];
  const env = { GIT_REFLOG_ACTION: request.label, GIT_TRACE2_EVENT: traceOf(workDir) };
  const isDone = async (): Promise<boolean> => {
    await unlock(workDir);
    if (await findMade(workDir, request)) return true;
    await fillIndex(workDir, request.tree);
    return false;
  };
  const result = await runOnTree(run, workDir, logDir, { tree: request.tree, argv, stdin: message, env, isDone });
  const made = await findMade(workDir, request);
  const hook = made ? null : await once(join(logDir, 'hook.json'), maybeText, () => failedHook(workDir));
  rmSync(traceOf(workDir), { force: true });
  return made ?? { ...result, hook };
}

const MESSAGE_HOOK = 'commit-msg';

/** Tries each message until one is taken, or something other than the message is refused. */
export async function commitWithAny(
  run: Run,
  workDir: GitWorkDir,
  dir: string,
  request: CommitRequest,
  messages: string[],
): Promise<Made | Refusal> {
  const [message = '', ...others] = messages;
  const result = await gitCommit(run, workDir, join(dir, `commit-${messages.length}`), request, message);
  if ('commit' in result || !isOfMessage(result) || others.length === 0) return result;
  return commitWithAny(run, workDir, dir, request, others);
}

export const isOfMessage = ({ hook, halted, timedOut }: Refusal): boolean =>
  hook === MESSAGE_HOOK && !halted && !timedOut;
