// One try at making a checked candidate the branch's next commit.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { requireDiskSpace } from '../../host/disk.js';
import { buildTree, changesBetween, nulSeparated, pathsOf, stage, type Entry } from '../../host/git/trees.js';
import { once } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { proposedMessage } from '../agent/claims.js';
import { assignedTask, type FinishedCall } from '../agent/finished-call.js';
import { branchRefOf, moveBranch, unlock, updateIndex } from '../workspace/git-writes.js';
import { readFolder, type FolderState } from '../workspace/read-folder.js';
import { notingOutputs } from '../workspace/recapture.js';
import { requireNoSurprise } from '../workspace/surprise.js';
import type { GitWorkDir } from '../workspace/work-dir.js';
import { maybeText, text, texts } from '../store/fact-schemas.js';
import type { FileState } from '../store/work.js';
import { checkResultSchema } from '../verify/check-result.js';
import { runChecks, wasHalted } from '../verify/checks.js';
import { blameAll, objectionSchema, objectionTo } from '../verify/judge.js';
import { checksOf, type Validation } from '../verify/validate.js';
import { acceptedSummary, takeBackBooks, writeBooks } from './bookkeeping.js';
import { commitWithAny, type Made, type Refusal } from './git-commit.js';
import { messagesFor } from './message.js';
import { ownCommitsOf } from './agent-commits.js';
import { objectionToRefusal } from './refusal.js';

const commitEndSchema = z.union([
  z.object({
    kind: z.literal('landed'),
    head: maybeText,
    subject: maybeText,
    results: z.array(checkResultSchema),
    notes: texts,
  }),
  z.object({ kind: z.literal('refused'), objection: objectionSchema, hookOutput: maybeText }),
  /** The branch or the work is no longer what was checked. */
  z.object({ kind: z.enum(['changed', 'halted']) }),
]);
type CommitEnd = z.infer<typeof commitEndSchema>;

const preparedSchema = z.nullable(
  z.object({ tree: text, parent: maybeText, isDue: z.boolean(), messages: texts, notes: texts }),
);
type Prepared = NonNullable<z.infer<typeof preparedSchema>>;

/** The candidate's tree with the plan, the progress file and the loop's inputs as they are in the folder. */
export function treeToCommit(
  main: GitWorkDir,
  base: string | null,
  now: FolderState,
  work: string[] = [],
): Promise<string> {
  const { git, roles } = main;
  const extra = [...now.status.values()].filter(
    (file) => roles.isManaged(file.path) || (roles.isInput(file) && !work.includes(file.path)),
  );
  return buildTree(git, base, (env) => stage(git, pathsOf(extra), env));
}

/** The user's index follows, so that their next commit does not undo ours. Says whether anything differs. */
export async function followInIndex(
  main: GitWorkDir,
  from: string | null,
  to: string | null,
  files: FileState[] = [],
): Promise<boolean> {
  const changes = await changesBetween(main.git, from, to);
  await updateIndex(
    main,
    changes.map((change): [string, Entry] => [change.path, change.to]),
  );
  for (const { path, flag } of files) {
    if (flag && changes.some((change) => change.path === path && change.to))
      await main.git.run(['update-index', `--${flag}`, '-z', '--stdin'], { input: nulSeparated([path]) });
  }
  return changes.length > 0;
}

async function messagesOf(finished: FinishedCall, { git }: GitWorkDir, validation: Validation): Promise<string[]> {
  const { run, iteration, state, call } = finished;
  const { candidate, claimed, level, flags } = validation;
  const task = assignedTask(finished);
  const partial =
    candidate.withheld.length > 0
      ? ` The checked tree also had edits to ${listSome(candidate.withheld)}, which stay uncommitted.`
      : '';
  const facts = {
    id: task?.hasOwnId ? task.id : null,
    title: task?.title ?? iteration.assignment.task.title,
    finished: claimed,
    summary: acceptedSummary(validation) + partial,
    evidence: level,
    flags,
    proposed: [proposedMessage(call.finalText) ?? []].flat(),
  };
  const style = { template: run.settings()['commit-message'], subjects: state.subjects };
  // A hook has taken the agent's own message, so it is the last resort.
  const own = candidate.own && (await git.run(['log', '-1', '--no-show-signature', '--format=%s', candidate.own.tip]));
  const last = own ? messagesFor({ ...facts, proposed: [own] }, { subjects: [] }).slice(0, 1) : [];
  return [...messagesFor(facts, style), ...last].map(run.redact);
}

/** Null if the branch has moved. */
async function prepare(finished: FinishedCall, main: GitWorkDir, validation: Validation): Promise<Prepared | null> {
  const { candidate } = validation;
  await unlock(main);
  const notes = await writeBooks(finished, validation);
  const now = await readFolder(main, candidate.files);
  requireNoSurprise(main, now);
  if (now.head !== candidate.base) return null;
  const tree = await treeToCommit(main, candidate.commit, now, candidate.work.paths);
  const parent = await ownCommitsOf(main, candidate);
  const changed = await followInIndex(main, candidate.base, tree, candidate.files);
  // Over the agent's own commits an empty one still carries the evidence.
  const isDue =
    parent === candidate.base
      ? changed
      : finished.before.base.label !== null || !(await main.git.hasSameTree(await main.git.treeish(parent), tree));
  return { tree, parent, isDue, messages: await messagesOf(finished, main, validation), notes };
}

/** A formatter in a hook makes another tree of the one that passed, so that one is checked too. */
async function afterHooks(
  finished: FinishedCall,
  main: GitWorkDir,
  validation: Validation,
  made: Made,
  { tree, notes }: Prepared,
  dir: string,
): Promise<CommitEnd> {
  const landed = {
    kind: 'landed' as const,
    head: made.commit,
    subject: made.subject,
    results: validation.results,
    notes,
  };
  const rewritten = await changesBetween(main.git, tree, made.tree);
  await followInIndex(main, tree, made.tree);
  if (rewritten.every(({ path }) => main.roles.isManaged(path))) return landed;
  const checks = checksOf(finished, validation);
  const results = await notingOutputs(main, () => runChecks(finished.run, main, join(dir, 'after-hook'), checks));
  const known = validation.results.map(({ command, passed, logDir }) => ({ command, passing: passed, logDir }));
  const failures = await blameAll(finished, known, results);
  if (failures.length === 0 && !wasHalted(results)) return { ...landed, results };
  const objection = objectionTo(
    failures,
    'The checks passed, but then a git hook changed the work, and now they fail.',
  );
  const summary = `A git hook changed the work, and then ${objection.summary}`;
  if (!(await moveBranch(main, made.commit, made.parent, 'take back a commit that a hook changed')))
    return { ...landed, results, notes: [...notes, summary] };
  return wasHalted(results)
    ? { kind: 'halted' }
    : { kind: 'refused', objection: { ...objection, summary }, hookOutput: null };
}

async function afterRefusal(
  finished: FinishedCall,
  main: GitWorkDir,
  { candidate }: Validation,
  refusal: Refusal,
  parent: string | null,
  dir: string,
): Promise<CommitEnd> {
  if (refusal.halted) return { kind: 'halted' };
  const now = await readFolder(main, candidate.files);
  requireNoSurprise(main, now);
  const stampOf = (files: FileState[], path: string): unknown => files.find((file) => file.path === path)?.stamp;
  // Many hooks mend the files and then fail, to be run again.
  const mended =
    refusal.hook !== null &&
    candidate.work.paths.some((path) => stampOf(candidate.files, path) !== stampOf(now.files, path));
  if (mended || now.head !== parent) return { kind: 'changed' };
  return {
    kind: 'refused',
    objection: await objectionToRefusal(finished, main, candidate, refusal, dir),
    hookOutput: refusal.excerpt,
  };
}

async function commitPrepared(
  finished: FinishedCall,
  main: GitWorkDir,
  validation: Validation,
  prepared: Prepared,
  dir: string,
  label: string,
): Promise<CommitEnd> {
  const { git } = main;
  const { tree, parent, messages, notes } = prepared;
  const { base } = validation.candidate;
  const moveToOwn = (): Promise<boolean> => moveBranch(main, base, parent, "land the agent's commits");
  if (parent !== base && !(await once(join(dir, 'moved.json'), z.boolean(), moveToOwn))) return { kind: 'changed' };
  if (!prepared.isDue) return { kind: 'landed', head: parent, subject: null, results: validation.results, notes };

  const made = await commitWithAny(finished.run, main, dir, { tree, parent, label }, messages);
  if (!('commit' in made)) return afterRefusal(finished, main, validation, made, parent, dir);
  if (made.parent === parent && (made.isTip || (await git.isAncestor(made.commit, branchRefOf(main)))))
    return afterHooks(finished, main, validation, made, prepared, dir);
  // In the instant before git looked, a person committed or switched branch. Our tree would undo what they have there.
  await git.moveRef('HEAD', made.commit, made.parent, 'take back a commit on the wrong parent');
  return { kind: 'changed' };
}

/** `main` holds the candidate's files. Unless it lands, the branch, the plan and the progress file end as they began. */
export function commitCandidate(
  finished: FinishedCall,
  main: GitWorkDir,
  validation: Validation,
  round: number,
): Promise<CommitEnd> {
  const { run, iteration } = finished;
  const dir = iteration.path(`landing-${round}`);
  let prepared: Prepared | null = null;
  async function takeBack(): Promise<void> {
    if (prepared) await moveBranch(main, prepared.parent, validation.candidate.base, 'hold back unchecked commits');
    takeBackBooks(finished, validation);
  }
  return once(join(dir, 'end.json'), commitEndSchema, async () => {
    try {
      prepared = await once(join(dir, 'prepared.json'), preparedSchema, () => prepare(finished, main, validation));
      const end =
        prepared &&
        (await commitPrepared(finished, main, validation, prepared, dir, iteration.label(`commit-${round}`)));
      if (end?.kind !== 'landed') await takeBack();
      return end ?? { kind: 'changed' as const };
    } catch (error) {
      if (!(error instanceof RalphError)) throw error;
      requireDiskSpace([run.path(), main.dir]);
      await takeBack();
      rmSync(dir, { recursive: true, force: true });
      throw error;
    }
  });
}
