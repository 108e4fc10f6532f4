// Whose fault a refused commit is. An agent is paid only for what an agent can mend.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { writePrivate } from '../../host/files.js';
import { shortHash } from '../../host/home.js';
import { RalphError } from '../../loop/errors.js';
import { clip } from '../../loop/format.js';
import type { FinishedCall } from '../agent/finished-call.js';
import { fenced } from '../agent/prompt-text.js';
import { withFilesOf } from '../workspace/save.js';
import type { GitWorkDir } from '../workspace/work-dir.js';
import { attemptsAt } from '../store/phase-state.js';
import type { Candidate } from '../store/work.js';
import type { Objection } from '../verify/judge.js';
import { isOfMessage, runOnTree, type Refusal } from './git-commit.js';

export const MESSAGE_CAUSE = 'message';

const wordsOf = ({ excerpt }: Refusal): string => excerpt.trim() || 'it gave no reason';

export function setUpError(refusal: Refusal): RalphError {
  const { hook, how, timedOut } = refusal;
  const remedy = isOfMessage(refusal)
    ? 'Give a message that it takes with --commit-message'
    : hook
      ? 'It refuses a commit without the work too. Mend the hook'
      : `See that \`git commit\` works${timedOut ? ' without asking for anything' : ''}`;
  const who = hook ? `The ${hook} hook` : 'git';
  return new RalphError(
    `${who} refused the commit (${how}): ${clip(wordsOf(refusal), 500)}\n${remedy}, and start again.`,
  );
}

/** Whether the hook also refuses the branch as it stands, with its last message. */
async function refusesAnything(
  { run }: FinishedCall,
  main: GitWorkDir,
  { commit, base }: Candidate,
  { hook }: Refusal,
  dir: string,
): Promise<boolean> {
  const { git, root, repo } = main;
  const program = resolve(root, await git.run(['rev-parse', '--git-path', `hooks/${hook}`]));
  if (!base || !commit) return false;
  const messageFile = join(repo.gitDir, 'ralph-message');
  writePrivate(messageFile, await git.run(['log', '-1', '--no-show-signature', '--format=%B', base]));
  // Git runs a hook that has no #! line with sh, and so does sh.
  const argv = ['/bin/sh', '-c', '"$0" "$@"', program, ...(hook === 'pre-commit' ? [] : [messageFile])];
  return withFilesOf(main, commit, base, async () => {
    return existsSync(program) && !(await runOnTree(run, main, join(dir, 'probe'), { tree: base, argv })).passed;
  });
}

/** What to tell the agent. Throws where no agent could mend it. */
export async function objectionToRefusal(
  finished: FinishedCall,
  main: GitWorkDir,
  candidate: Candidate,
  refusal: Refusal,
  dir: string,
): Promise<Objection> {
  const { state, iteration } = finished;
  const { hook, how, timedOut, excerpt } = refusal;
  const ofMessage = isOfMessage(refusal);
  const askedBefore = ofMessage && attemptsAt(state, iteration.assignment.task.key).failure === MESSAGE_CAUSE;
  // A hook may run the very checks that already fail, and those an agent can mend.
  const mayBeChecks = !ofMessage && state.checks.some(({ passing }) => !passing);
  if (
    !hook ||
    timedOut ||
    askedBefore ||
    (!mayBeChecks && (await refusesAnything(finished, main, candidate, refusal, dir)))
  )
    throw setUpError(refusal);
  const summary = `The ${hook} hook refused the commit (${how}): ${wordsOf(refusal)}`;
  if (!ofMessage) {
    const feedback = `The checks passed, but git or one of its hooks refused the commit (${how}):\n\n${fenced(excerpt)}`;
    return { summary, feedback, cause: shortHash(excerpt.replace(/\d+/g, ''), 12) };
  }
  const feedback =
    'The work is finished and has passed, and only its commit message was refused. Change no code. Mark the task as ' +
    `done again, and propose a message that this hook takes:\n\n${fenced(excerpt)}`;
  return { summary, feedback, cause: MESSAGE_CAUSE };
}
