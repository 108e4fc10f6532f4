// Takes over a run that an earlier release began. A call is never repeated: its work is judged again as a commit.
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { listNames } from '../../host/files.js';
import type { Repository } from '../../host/git/repository.js';
import { supervise } from '../../host/process/supervise.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { changeFiles } from '../git/change-files.js';
import { resetWorktree } from '../git/worktrees.js';
import { openTitles } from '../phases/build/blocked-tasks.js';
import { PHASE_RULES } from '../phases/registry.js';
import { writeTaskText } from '../plan/task-source.js';
import { limitsOf } from '../store/budget.js';
import { BLANK_CANDIDATE } from '../store/candidates.js';
import { maybeText, text } from '../store/fact-schemas.js';
import { mustEnd } from '../store/halt.js';
import { BEFORE_FILE, Iteration } from '../store/iteration.js';
import { listIterations } from '../store/iterations.js';
import {
  BLANK_STATE,
  contextOf,
  trackedTasksSchema,
  writePhaseState,
  type PhaseContext,
} from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { findSavedCandidate, setSavedCandidate } from '../store/saved-candidates.js';
import { inTurn } from '../store/turns.js';
import { supplyFor } from '../verify/check-commit.js';
import { runChecks } from '../verify/checks.js';
import { OUR_IDENTITY } from '../workspace/identity.js';
import { findLane } from '../workspace/lanes.js';
import { plainLocation } from '../workspace/location.js';
import { readOwnership } from '../workspace/ownership.js';
import { codeChanges, takeOutWaitingWork } from '../workspace/take-out.js';
import { hasGit, mainOf, workDirOf, type GitWorkDir } from '../workspace/work-dir.js';
import { importOldCandidates } from './old-candidates.js';

const exchangedSchema = z.looseObject({ swapped: z.optional(z.nullable(z.object({ own: text, standIn: text }))) });

/** Version 0.2 put old code or old tests into the folder for its extra runs. This puts the work back. */
async function putBackExchangedFiles(workDir: GitWorkDir): Promise<void> {
  const { swapped, ...rest } = readRecord(workDir.ownershipPath, exchangedSchema) ?? {};
  if (!swapped) return;
  await changeFiles(workDir, await codeChanges(workDir, swapped.standIn, swapped.own));
  writeRecord(workDir.ownershipPath, rest);
}

/** Its checks ran in a folder that is about to change, so they are ended. A commit is left to finish. */
async function endOldCommands({ run, dir }: Iteration): Promise<void> {
  const names = readdirSync(dir, { recursive: true, encoding: 'utf8' });
  for (const name of names.filter((each) => basename(each) === 'supervisor.pid').map((each) => dirname(each))) {
    if (name === '.' || name.startsWith('review')) continue;
    await supervise(join(dir, name), null, () =>
      basename(name).startsWith('commit') && !mustEnd(run) ? null : 'stop',
    );
  }
}

/** The first release's queue moved a lane's work, and dropped the tick. The work goes back onto the commit that it was made on. */
async function putBackMovedWork(iteration: Iteration, context: PhaseContext, lane: GitWorkDir): Promise<void> {
  const work = readRecord(iteration.path('work.json'), text);
  const before = readRecord(iteration.path(BEFORE_FILE), z.object({ base: z.object({ head: maybeText }) }));
  if (!work || !before?.base.head) return;
  await resetWorktree(lane, work);
  await lane.git.run(['reset', '--quiet', '--soft', before.base.head]);
  const judgement = readRecord(iteration.path('judgement.json'), z.object({ tasks: trackedTasksSchema }));
  writeTaskText(lane.dir, context.state.taskFile, judgement?.tasks.text ?? null);
}

async function takeOverCall(iteration: Iteration): Promise<void> {
  const context = contextOf(iteration.run);
  const { lane } = iteration.assignment;
  await endOldCommands(iteration);
  const workDir = lane === null ? workDirOf(context) : findLane(context, lane);
  if (!workDir || !hasGit(workDir)) return;
  await putBackExchangedFiles(workDir);
  if (lane !== null) await putBackMovedWork(iteration, context, workDir);
}

/** A lane kept its task's unfinished work in its files. It becomes that task's saved candidate. */
async function saveWorkInLanes(context: PhaseContext, busy: (number | null)[]): Promise<void> {
  const { run } = context;
  for (const number of listNames(run.path('lanes')).map(Number).filter(Number.isInteger)) {
    const lane = busy.includes(number) ? null : findLane(context, number);
    if (!lane) continue;
    const { owner: key, title = '', unlanded } = readOwnership(lane);
    if (!key || unlanded.paths.length === 0) {
      // It still has the files of work that has landed.
      await resetWorktree(lane, (await mainOf(context).git.resolve('HEAD')) ?? 'HEAD');
      continue;
    }
    const task = { id: null, title };
    const saved = { task, run: run.ref.run, key, savedAtMs: Date.now(), ref: null, record: BLANK_CANDIDATE };
    if (!findSavedCandidate(run.ref.loop, key)) setSavedCandidate(run.ref.loop, key, { ...saved, state: 'unfinished' });
    await takeOutWaitingWork(lane, { name: `unfinished-${key}`, subject: 'Unfinished work' });
  }
}

/** Its baseline ran in the checkout. If a worktree gives another, the checks stay where they were. */
async function needsCheckout(context: PhaseContext): Promise<boolean> {
  const { run, location, state } = context;
  const commit = state.checkedHead ?? (await workDirOf(context).git?.resolve('HEAD'));
  if (!commit || location.userRoot || limitsOf(run).parallel > 1) return false;
  const checks = state.checks.filter(({ passing }) => passing);
  const supply = await supplyFor(context, { dependencies: null });
  const { results } = await runChecks(context, {
    commit,
    checks,
    logDir: run.path('baseline-worktree'),
    purpose: 'checks',
    supply,
  });
  return results.some(({ passed, halted }) => !passed && !halted);
}

/** Does nothing for a run of this release. */
export async function takeOverRun(run: Run): Promise<Run> {
  const isOld = (): boolean => PHASE_RULES[run.phase].keepsWork && contextOf(run).state.checksInPlace === undefined;
  if (!isOld()) return run;
  await inTurn(run.ref.loop, async () => {
    if (!isOld()) return;
    const context = contextOf(run);
    const open = listIterations(run.ref).filter(({ record, assignment }) => !record && assignment.phase === run.phase);
    for (const { assignment } of open) await takeOverCall(new Iteration(assignment));
    const main = workDirOf(context);
    if (hasGit(main)) await putBackExchangedFiles(main);
    await importOldCandidates(run, main, new Map(openTitles(context).map(([key, title]) => [title, key])));
    await saveWorkInLanes(
      context,
      open.map(({ assignment }) => assignment.lane),
    );
    writePhaseState(run.ref, { ...context.state, checksInPlace: await needsCheckout(context) });
  });
  return run;
}

export async function takeOverIteration(iteration: Iteration): Promise<Iteration> {
  await takeOverRun(iteration.run);
  return iteration;
}

/** Before a new run, for what an earlier release left in the checkout. */
export async function takeOverCheckout(run: Run, repo: Repository | null): Promise<void> {
  const workDir = workDirOf({
    run,
    location: { ...plainLocation(run.record.dir, repo), identity: OUR_IDENTITY },
    state: BLANK_STATE,
  });
  if (hasGit(workDir)) await putBackExchangedFiles(workDir);
  await importOldCandidates(run, workDir, new Map());
}
