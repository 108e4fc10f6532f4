// Before the first call: earlier work is matched with its tasks, and the checks are run for a baseline.
import { RalphError } from '../../../loop/errors.js';
import { listSome } from '../../../loop/format.js';
import { planChange } from '../../landing/plan-change.js';
import { land } from '../../landing/queue.js';
import { describeUnchecked } from '../../plan/project-files.js';
import { withWarnings, type PhaseContext, type PhaseState } from '../../store/phase-state.js';
import { labelOf, nameFailures } from '../../verify/check-result.js';
import { requirePrograms } from '../../verify/programs.js';
import { copiedFiles } from '../../workspace/copied-files.js';
import { readOwnership } from '../../workspace/ownership.js';
import { takeOutWaitingWork } from '../../workspace/take-out.js';
import { mainOf, workDirOf, type WorkDir } from '../../workspace/work-dir.js';
import { withPlannedGuide } from '../planned-guide.js';
import { visitFirst } from './app.js';
import { takeBaseline, type Baseline } from './baseline.js';
import { withDoneElsewhere } from './done-elsewhere.js';
import { matchEarlierWork } from './earlier-work.js';
import { openPool } from './open-pool.js';
import { buildQueue } from './task-queue.js';

export const SUBJECTS_KEPT = 6;

async function lastSubjects({ git }: WorkDir): Promise<string[]> {
  const log = await git?.attempt([
    'log',
    '--no-merges',
    '--no-show-signature',
    `-${SUBJECTS_KEPT}`,
    '--format=%<(100,trunc)%s',
  ]);
  return (log?.stdout ?? '')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

/** Lanes see only what is committed, and take a task's earlier work from its saved candidate. */
async function readyForLanes(context: PhaseContext): Promise<void> {
  const main = mainOf(context);
  await takeOutWaitingWork(main, {
    name: `unfinished-${readOwnership(main).owner}`,
    subject: 'Unfinished work of an earlier run',
  });
  const landing = await land({ ...context, isCheckedOut: true }, planChange(context));
  if ('objection' in landing) throw new RalphError(`The plan could not be committed. ${landing.objection.summary}`);
}

/** Throws where no iteration could be judged. */
function describeBaseline({ run }: PhaseContext, { results }: Baseline): string[] {
  const failures = results.filter(({ passed, halted }) => !passed && !halted);
  const [first] = failures;
  if (!first) return [];
  const hung = failures.filter(({ timedOut }) => timedOut);
  if (hung.length > 0)
    throw new RalphError(
      `Before any work, ${nameFailures(hung)}. Raise --check-timeout, or give a check that ends by itself with --validate.`,
    );
  const said = first.excerpt.trim().split('\n').at(-1);
  const lastLine = said ? [`Its last line: ${said}`] : [];
  if (run.settings()['require-green'])
    throw new RalphError([`--require-green: before any work, ${nameFailures(failures)}.`, ...lastLine].join(' '));
  const tests = failures.flatMap(({ failingTests }) => failingTests);
  return [
    `Failing before any work: ${listSome(failures.map(labelOf))}. The loop cannot end complete until that passes.`,
    ...(tests.length > 0 ? [`Failing tests: ${listSome(tests)}`] : lastLine),
  ];
}

export async function openBuild(found: PhaseContext): Promise<{ state: PhaseState; intro: string[] }> {
  const { run, location } = found;
  requirePrograms(found.state.checks, run.env, run.record.dir);
  const guided = { ...found, state: await withPlannedGuide(found) };
  const matched = { ...(await matchEarlierWork(guided)), subjects: await lastSubjects(workDirOf(found)) };
  const context = {
    ...found,
    state: await withDoneElsewhere({ ...found, state: matched }, location.repo?.branch ?? null),
  };
  if (buildQueue(context).concurrent) await readyForLanes(context);

  const { notice, ...baseline } = await takeBaseline(context);
  const notices = [...(location.repo ? (await copiedFiles(context)).notes : []), ...(notice ? [notice] : [])];
  // Someone who asked for checks in place needs no reminder in the morning.
  const warnings = notices.filter((each) => each !== notice || !run.settings()['check-in-place']);
  const unchecked = describeUnchecked(
    location.dir,
    found.state.checks.map(({ command }) => command),
  );
  const intro = [...notices, ...describeBaseline(context, baseline)];
  const ofApp = await visitFirst({ ...context, state: withWarnings(baseline.state, [...warnings, ...unchecked]) });
  const ofPool = await openPool({ ...context, state: ofApp.state }, baseline.results);
  return { state: ofApp.state, intro: [...intro, ...ofApp.intro, ...ofPool] };
}
