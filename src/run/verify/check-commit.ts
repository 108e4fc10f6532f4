// Checks a commit, and says whether what fails is the fault of the work in it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { commitTree, entriesOf, treeWith, type FileChange } from '../../host/git/trees.js';
import { shortHash } from '../../host/home.js';
import { once } from '../../host/records.js';
import { CANDIDATE_SUBJECT } from '../git/move-work.js';
import { pathInGit } from '../plan/committed-files.js';
import type { CandidateRecord, Dependencies } from '../store/candidates.js';
import { maybeText } from '../store/fact-schemas.js';
import type { CheckState, PhaseContext } from '../store/phase-state.js';
import { remember } from '../store/remember.js';
import { branchDependencies } from '../workspace/dependencies.js';
import type { Supply } from '../workspace/set-up.js';
import { mainOf, planFilesOf, usersFolderOf, workDirAt, type WorkDir } from '../workspace/work-dir.js';
import { newlyFailing } from './baseline.js';
import { withBuilds } from './check-kinds.js';
import { allPass, checkRunSchema, type Check, type CheckResult, type CheckRun } from './check-result.js';
import { runChecks, wasHalted, type CheckRequest } from './checks.js';
import { findMissingFiles, withMissingFiles } from './missing-files.js';
import { objectionSchema, objectionTo, type Objection } from './objection.js';

export interface Subject {
  /** The project with the work, and without it. Both are null without git. */
  commit: string | null;
  origin: string | null;
  checks: Check[];
  /** What the checks said of an earlier commit, which need not be `origin`. */
  known: { checks: KnownCheck[]; commit: string | null };
  /** The work is only to write tests, which may fail. */
  mayAddFailing: boolean;
  /** The work is to fix the checks, so they start clean and every failure is looked into. */
  isRepair: boolean;
  dependencies: Dependencies | null;
  work: Pick<CandidateRecord, 'paths' | 'shared'>;
  /** Holds the results. Commits that differ only in the plan and the progress file share them. */
  dir: string;
}

/** For a commit that is no agent's work. Nothing is known of the branch, so a check that fails is asked about that too. */
export function subjectForNoTask(checks: CheckState[], dir: string): Omit<Subject, 'commit' | 'origin'> {
  const work = { paths: [], shared: [] };
  return {
    checks,
    known: { checks, commit: null },
    mayAddFailing: false,
    isRepair: false,
    dependencies: null,
    work,
    dir,
  };
}

export const checkedSchema = z.object({
  ...z.omit(checkRunSchema, { alongside: true }).shape,
  /** The commit that the checks ran on. */
  commit: maybeText,
  objection: z.nullable(objectionSchema),
});
export type Checked = z.infer<typeof checkedSchema>;

type KnownCheck = Pick<CheckState, 'command' | 'passing' | 'logDir' | 'withdrawable'>;

/** The failures as far as they are the work's fault. */
export async function blame(
  known: KnownCheck[],
  results: CheckResult[],
  mayAddFailing: boolean,
): Promise<CheckResult[]> {
  const blamed: CheckResult[] = [];
  for (const result of results.filter(({ passed, halted }) => !passed && !halted)) {
    const before = known.find(({ command }) => command === result.command);
    const isWhole = result.own === true || (before?.passing === true && !mayAddFailing);
    const failingTests = isWhole || !before ? [] : await newlyFailing(before, result, mayAddFailing);
    if (isWhole) blamed.push(result);
    else if (failingTests.length > 0) blamed.push({ ...result, failingTests });
  }
  return blamed;
}

export async function supplyFor(
  context: PhaseContext,
  { dependencies }: Pick<Subject, 'dependencies'>,
): Promise<Supply> {
  const isThere = dependencies !== null && existsSync(dependencies.root);
  return { dependencies: isThere ? dependencies : await branchDependencies(context), mayInstall: true };
}

/** Names what a commit holds apart from the plan and the progress file, which every landing changes. */
export async function codeOf(context: PhaseContext, commit: string): Promise<string> {
  const main = mainOf(context);
  const files = planFilesOf(main, context.state);
  const folders = [files.taskFile, files.progressFile].flatMap((file) => {
    const path = pathInGit(files, file) ?? '';
    return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
  });
  const entries = await remember(`${main.refPrefix} ls-tree ${commit} ${folders.join()}`, () =>
    main.git.list(['ls-tree', '-z', commit, '--', '.', ...folders]),
  );
  return entries.filter((entry) => !main.roles.isManaged(entry.slice(entry.indexOf('\t') + 1))).join('\0');
}

/** What is known is of one commit. On any other, the checks that fail are asked what they say without the work. */
async function failuresOf(
  context: PhaseContext,
  subject: Subject,
  request: CheckRequest,
  results: CheckResult[],
): Promise<CheckResult[]> {
  const { origin, known, mayAddFailing, checks } = subject;
  const failures = await blame(known.checks, results, mayAddFailing);
  const asked = checks.filter(({ command, own }) => !own && failures.some((failure) => failure.command === command));
  if (asked.length === 0 || !origin || origin === known.commit || context.state.checksInPlace) return failures;
  const without = await runChecks(context, {
    ...request,
    commit: origin,
    checks: withBuilds(checks, asked),
    logDir: `${request.logDir}-without`,
    purpose: 'old-code',
    matters: undefined,
  });
  const before = without.results.map(({ command, passed, halted, logDir }) => ({
    command,
    passing: passed || halted,
    logDir,
  }));
  return blame(before, failures, mayAddFailing);
}

/** What a formatter or a generator among the checks has changed lands too, if they also pass with it. */
async function confirmWritten(context: PhaseContext, request: CheckRequest, ran: CheckRun): Promise<FileChange[]> {
  if (ran.written.length === 0 || !allPass(ran.results)) return [];
  const { git } = mainOf(context);
  const tree = await treeWith(git, request.commit, entriesOf(ran.written));
  const commit = await commitTree(git, tree, [await git.resolve(`${request.commit}^`)], CANDIDATE_SUBJECT);
  const again = await runChecks(context, {
    ...request,
    commit,
    logDir: `${request.logDir}-written`,
    matters: () => false,
  });
  return allPass(again.results) ? ran.written : [];
}

/** Where the work was made, and then the user's checkout, whose files a task may name although no lane has them. */
function foldersToSearch(context: PhaseContext, { dependencies }: Supply): WorkDir[] {
  const [agents, users] = [workDirAt(context, dependencies.root), usersFolderOf(context)];
  return agents && agents.root !== users.root ? [agents, users] : [users];
}

async function objectionToFailures(
  context: PhaseContext,
  subject: Subject,
  request: CheckRequest,
  results: CheckResult[],
): Promise<Objection | null> {
  const blamed = await failuresOf(context, subject, request, results);
  const failures = subject.isRepair && blamed.length === 0 ? results.filter(({ passed }) => !passed) : blamed;
  if (failures.length === 0) return null;
  const why = failures.every(({ own }) => own)
    ? "The work was rejected, because the task's own check fails."
    : 'The work was rejected, because what passed before it now fails.';
  const canLook =
    subject.commit &&
    subject.work.paths.length > 0 &&
    !context.state.checksInPlace &&
    !failures.some(({ timedOut }) => timedOut);
  for (const [index, folder] of (canLook ? foldersToSearch(context, request.supply) : []).entries()) {
    const logDir = `${request.logDir}-missing-${index}`;
    const missing = await findMissingFiles(context, { ...request, logDir, failures, folder, work: subject.work });
    if (missing.length > 0) return withMissingFiles(objectionTo(failures, ''), missing);
  }
  return blamed.length > 0 ? objectionTo(blamed, why) : null;
}

export async function checkCommit(context: PhaseContext, subject: Subject): Promise<Checked> {
  const { commit, checks, known, mayAddFailing } = subject;
  const commands = checks.map(({ command }) => command);
  const code = commit && checks.length > 0 ? await codeOf(context, commit) : '';
  const logDir = join(subject.dir, `checks-${shortHash(JSON.stringify([code, commands]), 10)}`);
  return once(`${logDir}-verdict.json`, checkedSchema, async () => {
    const request: CheckRequest = {
      commit,
      checks,
      logDir,
      purpose: 'checks',
      supply: await supplyFor(context, subject),
      startsClean: subject.isRepair,
      matters: async (failure) => (await blame(known.checks, [failure], mayAddFailing)).length > 0,
    };
    const ran = await runChecks(context, request);
    const objection = wasHalted(ran.results) ? null : await objectionToFailures(context, subject, request, ran.results);
    return { ...ran, commit, objection, written: await confirmWritten(context, request, ran) };
  });
}
