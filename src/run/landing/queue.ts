// The one queue. A task's work, an undo and a work branch all land here: the commit is made, it is verified, the
// branch moves if it has not moved meanwhile, and only then does the folder follow.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { hasRoomForFile, isBeyondLink } from '../../host/entries.js';
import { changesBetween, commitTree, entriesOf, pathsOf, treeWith, type FileChange } from '../../host/git/trees.js';
import { isWithin } from '../../host/paths.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { NeedsPerson } from '../../loop/errors.js';
import { branchRefOf, tipOf } from '../git/branch-and-index.js';
import { compareFiles } from '../git/change-files.js';
import { commitForChecks, treeOfCommit } from '../git/commits.js';
import { boolean, maybeText, text, texts } from '../store/fact-schemas.js';
import type { PendingLanding, PlanLanding } from '../store/pending-landing.js';
import type { PhaseContext } from '../store/phase-state.js';
import { checkCommit, checkedSchema, type Checked, type Subject } from '../verify/check-commit.js';
import { wasHalted } from '../verify/checks.js';
import type { Objection } from '../verify/objection.js';
import { pathsHeldFor } from '../workspace/ownership.js';
import { requireNoSurpriseNow } from '../workspace/surprise.js';
import { codeChanges } from '../workspace/take-out.js';
import { mainOf } from '../workspace/work-dir.js';
import { findHooks, runPostCommit } from './hook-programs.js';
import { objectionToRewrite, runCommitHooks, type HookRequest } from './hooks.js';
import { moveAndFollow } from './turn.js';

/** A change as it would stand on one tip of the branch. */
export interface Draft {
  /** A commit with its files, on no branch, and the project without it. */
  commit: string;
  origin: string | null;
  /** What goes into the final commit, once the checks have spoken. */
  finish(checked: Checked): Promise<FinalDraft>;
}

export interface FinalDraft extends Pick<PlanLanding, 'plan' | 'progressEntry'> {
  tree: string;
  parents: (string | null)[];
  /** Best first. With none there is no commit to make, and the branch moves to the first parent. */
  messages: string[];
  notes: string[];
}

export interface Change extends Pick<PendingLanding, 'owner' | 'decision'> {
  /** For the reflog. */
  why: string;
  subject: Omit<Subject, 'commit' | 'origin'>;
  /** Null for a change that no commit hook sees. */
  hooks: Pick<HookRequest, 'wasMessageRefused'> | null;
  draft(tip: string | null): Promise<Draft | { conflicts: string[] }>;
  /** Why it is no longer wanted. It is asked before the checks, and again after them. */
  isOutdated?(): Promise<Objection | null>;
}

const landedSchema = z.object({
  kind: z.literal('landed'),
  from: maybeText,
  to: maybeText,
  /** Null if no commit was made. */
  subject: maybeText,
  checked: checkedSchema,
  /** Whether the checks ran on the very tree that landed. */
  isSameTree: boolean,
  /** Where the plan is from now on, if it has moved. */
  planMovedTo: z.optional(text),
  notes: texts,
});
export type Landed = z.infer<typeof landedSchema>;

export type Landing =
  | Landed
  | { kind: 'conflict' | 'in-the-way'; paths: string[] }
  | { kind: 'outdated'; objection: Objection }
  | { kind: 'failed'; checked: Checked; objection: Objection }
  | { kind: 'hook'; checked: Checked; objection: Objection; output: string | null }
  | { kind: 'halted' };

export interface Destination extends PhaseContext {
  /** False for a branch that no folder has. */
  isCheckedOut: boolean;
}

const MOST_ROUNDS = 10;

/** The files that the change would write, and in which the folder has uncommitted work of anyone else's. */
async function filesInTheWay(
  target: Destination,
  change: Change,
  tip: string | null,
  commit: string,
): Promise<string[]> {
  const main = mainOf(target);
  const held = new Set(pathsHeldFor(main, change.owner));
  const { paths } = change.subject.work;
  if (!target.isCheckedOut || (change.owner !== null && paths.every((path) => held.has(path)))) return [];
  const changes = (await codeChanges(main, tip, commit)).filter(({ path }) => !held.has(path));
  const { clean, edited } = await compareFiles(main, changes);
  const removed = pathsOf(changes.filter(({ to }) => !to));
  const isFreed = (path: string): boolean => removed.some((gone) => isWithin(gone, path) || isWithin(path, gone));
  const hasNoRoom = ({ path, to }: FileChange): boolean =>
    to !== null && !isFreed(path) && (!hasRoomForFile(join(main.root, path)) || isBeyondLink(main.root, path));
  return pathsOf([...edited, ...clean.filter(hasNoRoom)]);
}

/** A formatter in a hook makes another tree of the one that passed, so that one is checked too. */
async function afterHooks(target: Destination, change: Change, draft: Draft, tree: string): Promise<Checked> {
  const commit = await commitForChecks(mainOf(target), tree, draft.origin);
  return checkCommit(target, { ...change.subject, commit, origin: draft.origin });
}

async function commitOn(
  target: Destination,
  change: Change,
  tip: string | null,
  draft: Draft,
  first: Checked,
): Promise<Landing | null> {
  const { run, location, state, isCheckedOut } = target;
  const { git } = mainOf(target);
  const { parents, messages, plan, progressEntry, notes, tree: drafted } = await draft.finish(first);
  const passed = first.written.length > 0 ? await treeWith(git, drafted, entriesOf(first.written)) : drafted;
  const [message] = messages;
  const hooks = await findHooks(target);
  const made =
    message !== undefined && change.hooks
      ? await runCommitHooks(target, hooks, {
          ...change.subject,
          ...change.hooks,
          owner: change.owner,
          tip,
          tree: passed,
          messages,
        })
      : { tree: passed, message };
  if ('kind' in made) return made.kind === 'moved' ? null : made.kind === 'halted' ? made : { ...made, checked: first };

  const checked = made.tree === passed ? first : await afterHooks(target, change, draft, made.tree);
  if (wasHalted(checked.results)) return { kind: 'halted' };
  if (checked.objection) {
    const objection = await objectionToRewrite(git, checked.objection, passed, made.tree);
    return { kind: 'hook', checked, objection, output: null };
  }
  const to =
    made.message === undefined
      ? (parents[0] ?? null)
      : await commitTree(git, made.tree, parents, made.message, { signed: hooks.signs });
  const outdated = await change.isOutdated?.();
  if (outdated) return { kind: 'outdated', objection: outdated };

  const subject = made.message?.split('\n')[0] ?? null;
  const isSameTree = (await treeOfCommit(mainOf(target), checked.commit)) === made.tree;
  const landed: Landed = {
    kind: 'landed',
    from: tip,
    to,
    subject,
    checked,
    isSameTree,
    planMovedTo: plan.movedTo,
    notes,
  };
  writeRecord(landedPathOf(change), landed);
  const { taskFile, progressFile } = state;
  const { owner, decision, why } = change;
  const rewritten = await changesBetween(git, drafted, made.tree);
  const pending = {
    location,
    isCheckedOut,
    taskFile,
    progressFile,
    plan,
    progressEntry,
    from: tip,
    to,
    owner,
    rewritten,
    decision,
  };
  const followed = await moveAndFollow(run, pending, why);
  if (followed && subject !== null && change.hooks) await runPostCommit(target, hooks, change.subject.dir);
  return followed && { ...landed, notes: [...notes, ...followed] };
}

/** Null if the branch has moved. */
async function landOn(target: Destination, change: Change, tip: string | null): Promise<Landing | null> {
  const outdated = await change.isOutdated?.();
  if (outdated) return { kind: 'outdated', objection: outdated };
  const draft = await change.draft(tip);
  if ('conflicts' in draft) return { kind: 'conflict', paths: draft.conflicts };
  const inTheWay = await filesInTheWay(target, change, tip, draft.commit);
  if (inTheWay.length > 0) return { kind: 'in-the-way', paths: inTheWay };
  const checked = await checkCommit(target, { ...change.subject, commit: draft.commit, origin: draft.origin });
  if (wasHalted(checked.results)) return { kind: 'halted' };
  if (checked.objection) return { kind: 'failed', checked, objection: checked.objection };
  return commitOn(target, change, tip, draft, checked);
}

const landedPathOf = ({ subject }: Change): string => join(subject.dir, 'landed.json');

/** The caller has the queue's turn. Landing a change a second time changes nothing. */
export async function land(target: Destination, change: Change): Promise<Landing> {
  const main = mainOf(target);
  const earlier = readRecord(landedPathOf(change), landedSchema);
  if (earlier?.to && earlier.to !== earlier.from && (await main.git.isAncestor(earlier.to, branchRefOf(main))))
    return earlier;
  // A further round is needed only if a person commits meanwhile.
  for (let round = 1; round <= MOST_ROUNDS; round++) {
    if (target.isCheckedOut) await requireNoSurpriseNow(main);
    const landing = await landOn(target, change, await tipOf(main));
    if (landing) return landing;
  }
  throw new NeedsPerson(
    `The branch moved ${MOST_ROUNDS} times while a commit was made for it. Start again once it is still.`,
  );
}
