// Runs the repository's commit hooks before a commit is made, and decides whether a refusal is the work's fault. If it
// is not, no call is spent on it.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Git } from '../../host/git/git.js';
import { commitTree, pathsOf, stage, treeOf } from '../../host/git/trees.js';
import { shortHash } from '../../host/home.js';
import { once } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import { clip } from '../../loop/format.js';
import { fenced } from '../agent/prompt-text.js';
import { commandResultSchema } from '../exec/command.js';
import { branchRefOf, copyIndex, tipOf } from '../git/branch-and-index.js';
import { CANDIDATE_SUBJECT } from '../git/move-work.js';
import { boolean, text, texts } from '../store/fact-schemas.js';
import type { PhaseContext } from '../store/phase-state.js';
import { supplyFor, type Subject } from '../verify/check-commit.js';
import { inCheckWorktree } from '../verify/check-worktrees.js';
import type { Objection } from '../verify/objection.js';
import { copyHooks } from '../workspace/copied-files.js';
import { pathsHeldFor, readOwnership } from '../workspace/ownership.js';
import { mainOf, requireGit, usersFolderOf } from '../workspace/work-dir.js';
import { hasHook, HOOK_NAMES, runHook, type HookPlace, type Hooks, type Refusal } from './hook-programs.js';

export const MESSAGE_CAUSE = 'message';
const MOST_MENDS = 3;
const DIFF_CHARS = 8000;

export interface HookRequest extends Pick<Subject, 'dependencies' | 'dir'> {
  tip: string | null;
  tree: string;
  /** Best first. */
  messages: string[];
  /** The key of the task whose work it is. */
  owner: string | null;
  /** The agent was already asked for another message. */
  wasMessageRefused: boolean;
}

const answerSchema = z.union([
  z.object({ tree: text, message: text }),
  z.object({
    ...commandResultSchema.shape,
    hook: z.enum(HOOK_NAMES),
  }),
]);
/** The commit as the hooks want it, or their refusal. */
type Answer = z.infer<typeof answerSchema>;

const isOfMessage = ({ hook, halted, timedOut }: Refusal): boolean => hook === 'commit-msg' && !halted && !timedOut;

/** Many hooks fix the files and then fail, to be run again. */
async function runPreCommit(place: HookPlace, dir: string, isOurs: (path: string) => boolean): Promise<Refusal | null> {
  const [{ git }, env] = [place.folder, { GIT_INDEX_FILE: place.index }];
  for (let round = 1; ; round++) {
    const refusal = await runHook(place, join(dir, `pre-commit-${round}`), 'pre-commit');
    if (!refusal || refusal.halted || refusal.timedOut || round > MOST_MENDS) return refusal;
    const fixed = await once(join(dir, `mended-${round}.json`), texts, async () =>
      (await git.list(['diff', '-z', '--name-only', '--ignore-submodules'], { env })).filter(isOurs),
    );
    if (fixed.length === 0) return refusal;
    await stage(git, fixed, env);
  }
}

/** Tries each message until one is taken, or something other than the message is refused. */
async function runMessageHooks(place: HookPlace, dir: string, [message = '', ...others]: string[]): Promise<Answer> {
  const { git, repo } = place.folder;
  const [file, name] = [join(repo.gitDir, 'COMMIT_EDITMSG'), `message-${others.length}`];
  await once(join(dir, `${name}.json`), boolean, () => (writeFileSync(file, message), true));
  const refusal =
    (await runHook(place, join(dir, `prepare-${name}`), 'prepare-commit-msg', [file, 'message'])) ??
    (await runHook(place, join(dir, name), 'commit-msg', [file]));
  if (refusal) return isOfMessage(refusal) && others.length > 0 ? runMessageHooks(place, dir, others) : refusal;
  return {
    tree: await git.run(['write-tree'], { env: { GIT_INDEX_FILE: place.index } }),
    message: `${await git.run(['stripspace'], { input: readFileSync(file) })}\n`,
  };
}

type Asker = (context: PhaseContext, hooks: Hooks, request: HookRequest, dir: string) => Promise<Answer>;

/** Hooks look at the branch's name and at what is staged on it, so HEAD names the real branch while they run. */
const askInWorktree: Asker = async (context, hooks, request, dir) => {
  const main = mainOf(context);
  const commit = await commitTree(main.git, request.tree, [request.tip], CANDIDATE_SUBJECT);
  const job = { logDir: dir, commit, purpose: 'checks' as const, supply: await supplyFor(context, request) };
  const { result } = await inCheckWorktree(context, job, async ({ folder }) => {
    const detachAt = (id: string): Promise<string> => folder.git.run(['update-ref', '--no-deref', 'HEAD', id]);
    const place = { run: context.run, folder, hooks, index: join(folder.repo.gitDir, 'index') };
    await copyHooks(requireGit(usersFolderOf(context)), folder.root);
    await (main.repo.branch
      ? folder.git.run(['symbolic-ref', 'HEAD', branchRefOf(main)])
      : detachAt(request.tip ?? commit));
    try {
      return (await runPreCommit(place, dir, () => true)) ?? (await runMessageHooks(place, dir, request.messages));
    } finally {
      await detachAt(commit);
    }
  });
  return result;
};

/** For hooks that work only in the checkout. They get an index of their own, and the files as they are. */
const askInFolder: Asker = async (context, hooks, request, dir) => {
  const folder = mainOf(context);
  const place = { run: context.run, folder, hooks, index: join(folder.repo.gitDir, 'ralph-index') };
  await once(join(dir, 'index.json'), boolean, async () => {
    await folder.git.run(['read-tree', '--reset', request.tree], {
      env: { GIT_INDEX_FILE: copyIndex(folder, 'ralph-index') },
    });
    return true;
  });
  const shared = pathsOf(readOwnership(folder).unlanded.shared);
  const isOurs = (path: string): boolean =>
    pathsHeldFor(folder, request.owner).includes(path) && !shared.includes(path);
  const answer = (await runPreCommit(place, dir, isOurs)) ?? (await runMessageHooks(place, dir, request.messages));
  rmSync(place.index, { force: true });
  return answer;
};

function ask(asker: Asker, context: PhaseContext, hooks: Hooks, request: HookRequest): Promise<Answer> {
  const where = asker === askInFolder ? 'folder' : 'worktree';
  const dir = join(
    request.dir,
    `hooks-${shortHash(JSON.stringify([request.tip, request.tree, request.messages]), 10)}-${where}`,
  );
  return once(`${dir}.json`, answerSchema, () => asker(context, hooks, request, dir));
}

/** Whether the hook also refuses the branch as it stands, with its last message. */
async function refusesAnything(
  asker: Asker,
  context: PhaseContext,
  hooks: Hooks,
  request: HookRequest,
  { hook }: Refusal,
): Promise<boolean> {
  const { git } = mainOf(context);
  if (!request.tip) return false;
  const message = await git.run(['log', '-1', '--no-show-signature', '--format=%B', request.tip]);
  const answer = await ask(asker, context, hooks, {
    ...request,
    tree: await treeOf(git, request.tip),
    messages: [message],
    owner: null,
  });
  return 'hook' in answer && answer.hook === hook;
}

const wordsOf = ({ excerpt }: Refusal): string => excerpt.trim() || 'it gave no reason';

function setUpError(refusal: Refusal): RalphError {
  const remedy = isOfMessage(refusal)
    ? 'Give a message that it takes with --commit-message'
    : refusal.timedOut
      ? 'See that `git commit` works without asking for anything'
      : 'It refuses a commit without the work too. Fix the hook';
  return new RalphError(
    `The ${refusal.hook} hook refused the commit (${refusal.how}): ${clip(wordsOf(refusal), 500)}\n${remedy}, and start again.`,
  );
}

function objectionToRefusal(refusal: Refusal): Objection {
  const { hook, how, excerpt } = refusal;
  const summary = `The ${hook} hook refused the commit (${how}): ${wordsOf(refusal)}`;
  if (!isOfMessage(refusal)) {
    const feedback = `The checks passed, but git or one of its hooks refused the commit (${how}):\n\n${fenced(excerpt)}`;
    return { summary, feedback, cause: shortHash(excerpt.replace(/\d+/g, ''), 12) };
  }
  const feedback =
    'The work is finished and has passed, and only its commit message was refused. Change no code. Mark the task as ' +
    `done again, and propose a message that this hook takes:\n\n${fenced(excerpt)}`;
  return { summary, feedback, cause: MESSAGE_CAUSE };
}

/** For checks that fail on what a hook made of the work. The agent's folder does not show that, so its prompt does. */
export async function objectionToRewrite(
  git: Git,
  { summary, feedback, cause }: Objection,
  before: string,
  after: string,
): Promise<Objection> {
  const diff = clip(await git.run(['diff', '--no-color', '--no-ext-diff', before, after]), DIFF_CHARS);
  return {
    summary: `A git hook changed the work, and then ${summary}`,
    feedback: `The checks passed, but then a git hook changed the work like this:\n\n${fenced(diff)}\n\n${feedback}`,
    cause,
  };
}

type HookEnd =
  | { tree: string; message: string | undefined }
  | { kind: 'hook'; objection: Objection; output: string }
  | { kind: 'moved' }
  | { kind: 'halted' };

/** Throws where no agent could fix what the hooks refuse. */
export async function runCommitHooks(
  context: PhaseContext,
  hooks: Hooks,
  request: HookRequest,
  inFolder = context.state.checksInPlace,
): Promise<HookEnd> {
  const { tree, messages, tip, owner } = request;
  if (!hasHook(hooks, 'pre-commit') && !hasHook(hooks, 'prepare-commit-msg') && !hasHook(hooks, 'commit-msg'))
    return { tree, message: messages[0] };
  const main = mainOf(context);
  const answer = await ask(inFolder ? askInFolder : askInWorktree, context, hooks, request);
  if (!('hook' in answer)) return answer;
  if (answer.halted) return { kind: 'halted' };
  if ((await tipOf(main)) !== tip) return { kind: 'moved' };
  if (answer.timedOut || (isOfMessage(answer) && request.wasMessageRefused)) throw setUpError(answer);

  // A hook may run the very checks that already fail, and those an agent can fix.
  const mayBeChecks = !isOfMessage(answer) && context.state.checks.some(({ passing }) => !passing);
  if (!mayBeChecks && (await refusesAnything(askInWorktree, context, hooks, request, answer))) {
    const hasWork = owner === null || request.dependencies?.root === main.root || pathsHeldFor(main, owner).length > 0;
    if (!hasWork || (await refusesAnything(askInFolder, context, hooks, request, answer))) throw setUpError(answer);
    if (!inFolder) return runCommitHooks(context, hooks, request, true);
  }
  return { kind: 'hook', objection: objectionToRefusal(answer), output: answer.excerpt };
}
