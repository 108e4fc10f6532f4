// Ends a phase, and with the last one the run.
import { existsSync } from 'node:fs';
import { once } from '../../host/records.js';
import { messageOf } from '../../loop/errors.js';
import { PHASES, type RunRef } from '../../loop/facts.js';
import type { Ending } from '../../loop/outcomes.js';
import { NO_SPEND } from '../../loop/spend.js';
import { blankStatus, endedStatus, type LoopStatus } from '../../loop/status.js';
import { resolveSettings } from '../../settings/resolve.js';
import { repairLedger } from '../agent/enter-call.js';
import { PHASE_RULES } from '../phases/registry.js';
import { stopFileEnding } from '../plan/stop-file.js';
import { closePool } from '../pool/close.js';
import { hasPool } from '../pool/pool.js';
import { publish } from '../publish/publish.js';
import { iterationsUsed, totalsOf } from '../store/budget.js';
import { statusSchema } from '../store/fact-schemas.js';
import { halt } from '../store/halt.js';
import { findLocation, type RunLocation } from '../store/location.js';
import { runPath } from '../store/paths.js';
import { findPhaseState } from '../store/phase-state.js';
import { findRun, loadRun, readCheckout, readEnd, saveRun, writeEnd, type RunRecord } from '../store/run-record.js';
import { Run } from '../store/run.js';
import { inTurn } from '../store/turns.js';
import { noteUnsavedRun } from '../store/unsaved-runs.js';
import { CheckSlots } from '../verify/slots.js';
import { releaseCheckout } from '../workspace/claim.js';
import { closePhase, contextOrBlank, leaveLocation, failuresAsWarnings, endRunningCalls } from './clean-up.js';

const WARNING_CHARS = 900;

/** The counts as the files have them, since a workflow that failed knows only those from before. */
function withCounts(run: Run, location: RunLocation | null, status: LoopStatus): LoopStatus {
  const counted = { ...status, ...totalsOf(run).spend, iterations: iterationsUsed(run) };
  const state = findPhaseState(run.ref);
  if (!location || !state) return counted;
  const rules = PHASE_RULES[run.phase];
  const { tasks, setAside } = rules.keepsWork ? rules.queue({ run, location, state }) : status;
  const missing = state.allowWith.filter((flags) => !status.reason?.includes(flags));
  const denials =
    missing.length > 0 ? [`The agent was denied some commands. To allow them, add ${missing.join(' ')}`] : [];
  return {
    ...counted,
    tasks,
    setAside,
    evidence: state.evidence,
    flags: state.flags,
    warnings: [...denials, ...status.warnings],
  };
}

export function finish(run: Run, given: LoopStatus): Promise<LoopStatus> {
  return once(run.path(`${run.phase}.end.json`), statusSchema, async () => {
    const location = findLocation(run.ref);
    const failed = location ? await endRunningCalls(run, location) : [];
    if (failed.length > 0) noteUnsavedRun(run.ref);
    repairLedger(run.ref);
    const unsaved = failed.map(
      ({ error }) => `The next start saves the last call's work, which could not be done now: ${messageOf(error)}`,
    );
    const spared = failed.map(({ lane }) => lane);
    // The turn comes only once a baseline that is still running has ended.
    const closed = location
      ? await inTurn(run.ref.loop, () => failuresAsWarnings(() => closePhase(contextOrBlank(run, location), spared)))
      : [];
    const byFile = given.outcome === 'stopped' && location ? stopFileEnding(run, location.dir) : null;
    const safe = (warnings: string[]): string[] => warnings.map((warning) => run.safe(warning, WARNING_CHARS));
    const { pool, notes } = hasPool(run) ? await closePool(run) : { pool: given.pool, notes: [] };
    const warnings = safe([...given.warnings, ...unsaved, ...closed, ...notes]);
    let status = withCounts(run, location, { ...blankStatus(run.ref), ...given, ...byFile, pool, warnings });
    if (status.outcome === 'complete' && !run.isLastPhase) return status;

    if (location) {
      status = await publish(run, location, status);
      const isPublished = status.pullRequest !== null || (run.isInJob && status.outcome === 'complete');
      const state = { isSaved: failed.length === 0, isPublished };
      status.warnings.push(
        ...safe(await failuresAsWarnings(() => leaveLocation(contextOrBlank(run, location), state))),
      );
    }
    writeEnd(run.ref, status);
    if (location) releaseCheckout(run, location.claim);
    CheckSlots.forget(run);
    return status;
  });
}

/** Enough of a damaged record to end its run and save its work. */
function rebuildRecord(ref: RunRef): RunRecord {
  const checkout = readCheckout(ref.loop);
  if (!checkout) return loadRun(ref);
  const begun = PHASES.filter((phase) => existsSync(runPath(ref, `${phase}.json`)));
  const record: RunRecord = {
    ...ref,
    ...checkout,
    resolved: resolveSettings(checkout.dir, {}, checkout.env),
    startedAtMs: Date.now(),
    phases: begun.length > 0 ? begun : ['build'],
    promptName: 'build',
    stdin: null,
    scope: '',
    approvePlan: false,
    clearInterview: false,
    carried: { iterations: 0, spend: NO_SPEND },
  };
  saveRun(record);
  return record;
}

/** Ends a run whose workflow is gone, or that stops between two phases. */
export async function abandon(ref: RunRef, ending: Ending): Promise<LoopStatus> {
  const known = readEnd(ref);
  if (known) return known.status;
  const record = findRun(ref) ?? rebuildRecord(ref);
  const runs = record.phases.map((phase) => new Run(record, phase));
  const run =
    runs.find((each) => !existsSync(each.path(`${each.phase}.end.json`))) ??
    new Run(record, record.phases.at(-1) ?? 'build');
  halt(run);
  const status = await finish(
    run,
    endedStatus({ ...blankStatus(run.ref), startedAt: new Date(record.startedAtMs).toISOString() }, ending),
  );
  // The phase had ended, and the record of the run's end is damaged or was never reached.
  return (readEnd(ref) ?? writeEnd(ref, status)).status;
}
