// Finds out what a call really did: what changed, what it claims, and what shows that to be true.
import * as z from 'zod/mini';
import { requireDiskSpace } from '../../host/disk.js';
import { once } from '../../host/records.js';
import { NeedsPerson, RalphError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { endingOf } from '../../loop/outcomes.js';
import { expectationChange, signalsCompletion } from '../agent/claims.js';
import { assignedTask, endedAtMs, wasInterrupted, type FinishedCall } from '../agent/finished-call.js';
import { SOURCE_FILE } from '../workspace/candidate.js';
import { capture, captureSchema } from '../workspace/capture.js';
import { isRebuilt } from '../workspace/junk.js';
import { FREE_KEY, REPAIR } from '../plan/stand-ins.js';
import { writeTaskText } from '../plan/task-source.js';
import { boolean, endingSchema, maybeText, text, texts, troubleSchema } from '../store/fact-schemas.js';
import { isHalted } from '../store/halt.js';
import { attemptsAt, phaseStateSchema } from '../store/phase-state.js';
import { checksFor } from './baseline.js';
import { describeFlakes, type Check } from './check-result.js';
import { wasHalted } from './checks.js';
import { evidenceSchema, gatherEvidence } from './evidence.js';
import { checkCandidate, checkedSchema, type Objection } from './judge.js';
import { judgedPlanSchema, judgePlan } from './plan-edit.js';

const seenSchema = z.object({ ...captureSchema.shape, plan: judgedPlanSchema, progressNotes: text });

export const validationSchema = z.object({
  ...seenSchema.shape,
  ...checkedSchema.shape,
  /** The project's checks as this work has them. */
  checks: phaseStateSchema.shape.checks,
  changed: boolean,
  /** The task is ticked, the completion signal given, or the repair made. */
  claimed: boolean,
  /** Set when the work could not be judged now, with what then ends the run or makes it wait. */
  interruption: z.nullable(
    z.object({ summary: maybeText, ending: z.nullable(endingSchema), trouble: z.nullable(troubleSchema) }),
  ),
  level: evidenceSchema.shape.level,
  flags: texts,
  expectationChange: maybeText,
  /** The reviewer's, if the objection is theirs. */
  findings: maybeText,
});
export type Validation = z.infer<typeof validationSchema>;

export const VALIDATION_FILE = 'validation.json';

const CUT_SHORT = { summary: null, ending: null, trouble: null };

/** Whether the work goes on to land. */
export const hasPassed = ({ interruption, objection, changed, claimed }: Validation): boolean =>
  !interruption && !objection && (changed || claimed);

/** The work is left unjudged, for a reason that ends the run. */
export function interruptedBy(validation: Validation, error: RalphError): Validation {
  return { ...validation, interruption: { summary: error.message, ending: endingOf(error), trouble: null } };
}

/** The project's checks, and once the task is said to be done, its own. */
export function checksOf(finished: FinishedCall, { checks, claimed }: Pick<Validation, 'checks' | 'claimed'>): Check[] {
  const own = claimed ? (assignedTask(finished)?.verify ?? []) : [];
  return [...checks, ...own.map((command) => ({ command, own: true }))];
}

function objectionToSecrets(paths: string[]): Objection | null {
  const summary = `It puts a secret into ${listSome(paths)}.`;
  const advice = 'Read it from the environment instead, and in tests use a value that is plainly not a real one.';
  return paths.length > 0
    ? { summary, feedback: `The work was rejected. ${summary} ${advice}`, cause: 'secret' }
    : null;
}

async function see(finished: FinishedCall): Promise<z.infer<typeof seenSchema>> {
  const { iteration, workDir, workplace, before } = finished;
  const captured = await capture(workDir, before.base, {
    dir: iteration.dir,
    name: iteration.name,
    endedAtMs: endedAtMs(iteration.dir),
  });
  const plan = await judgePlan(finished, captured.surprise !== null);
  return { ...captured, plan, progressNotes: workplace.progressNotes(before.progressBytes) };
}

async function judge(finished: FinishedCall, unchecked: Validation): Promise<Validation> {
  const { iteration, workDir } = finished;
  const checks = checksFor(finished, workDir.dir);
  const secrets = objectionToSecrets(unchecked.candidate.secrets);
  if (secrets) return { ...unchecked, objection: secrets };
  const checked = await checkCandidate(
    finished,
    workDir,
    unchecked.candidate,
    checksOf(finished, { ...unchecked, checks }),
    iteration.dir,
  );
  const { results, objection } = checked;
  const repaired = iteration.assignment.task.key === REPAIR.key && results.every(({ passed }) => passed);
  const notes = [...unchecked.notes, ...describeFlakes(results)];
  const judged = { ...unchecked, ...checked, checks, notes, claimed: unchecked.claimed || repaired };
  if (wasHalted(results)) return { ...judged, interruption: CUT_SHORT };
  if (objection) return judged;

  const { halted, flags, ...evidence } = await gatherEvidence(finished, checked, unchecked.expectationChange);
  const hidden = unchecked.newlyIgnored.filter((path) => SOURCE_FILE.test(path) && !isRebuilt(path));
  const ignored = hidden.length > 0 ? [`New code that git ignores, and the commit lacks: ${listSome(hidden)}.`] : [];
  return {
    ...judged,
    ...evidence,
    flags: [...judged.flags, ...flags, ...ignored],
    interruption: halted ? CUT_SHORT : null,
  };
}

export function validate(finished: FinishedCall): Promise<Validation> {
  const { run, iteration, state, workDir, call } = finished;
  const { key } = iteration.assignment.task;
  return once(iteration.path(VALIDATION_FILE), validationSchema, async () => {
    // On record before the checks run, since they may write files too.
    const seen = await once(iteration.path('seen.json'), seenSchema, () => see(finished));
    const { plan, created, edited, deleted, surprise } = seen;
    writeTaskText(workDir.dir, state.taskFile, plan.write);

    const touched = created.length + edited.length + deleted.length + seen.candidate.published.length;
    const changed = touched > 0 || plan.edit.wanted !== finished.before.tasks.text || finished.before.kept !== null;
    const signalled = key === FREE_KEY && signalsCompletion(call.finalText, run.settings()['completion-phrase']);
    const claimed = signalled || plan.edit.ticked;
    const unchecked: Validation = {
      ...seen,
      changed,
      claimed,
      checks: state.checks,
      results: [],
      objection: null,
      unsettled: false,
      interruption: null,
      level: 'claimed',
      flags: plan.flags,
      findings: null,
      expectationChange: expectationChange(call.finalText) ?? attemptsAt(state, key).expectationChange,
    };
    if (surprise) return interruptedBy(unchecked, new NeedsPerson(surprise));
    if (isHalted(run) || (wasInterrupted(finished) && !claimed)) return { ...unchecked, interruption: CUT_SHORT };
    if (!(changed || claimed || key === REPAIR.key)) return unchecked;
    return judge(finished, unchecked).catch((error: unknown) => {
      if (!(error instanceof RalphError)) throw error;
      requireDiskSpace([run.path(), workDir.dir]);
      return interruptedBy(unchecked, error);
    });
  });
}
