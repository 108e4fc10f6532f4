// The gate: what becomes of an iteration's work.
import { requireDiskSpace } from '../../../host/disk.js';
import { RalphError } from '../../../loop/errors.js';
import { strongest } from '../../../loop/evidence.js';
import { needsHumanReason } from '../../agent/claims.js';
import { assignedTask, type FinishedCall } from '../../agent/finished-call.js';
import { landInPlace } from '../../landing/in-place.js';
import type { Landing } from '../../landing/landing.js';
import { landFromLane } from '../../landing/merge-queue.js';
import { setKeptCall } from '../../store/kept-calls.js';
import { attemptsAt, STRICT_CAUSE, withAttempts, withFeedback } from '../../store/phase-state.js';
import { HIDDEN_LABEL } from '../../verify/check-result.js';
import { hasPassed, interruptedBy, type Validation } from '../../verify/validate.js';
import type { Conclusion } from '../types.js';
import { afterLanding } from './accepted.js';
import { isAccepted } from './held.js';
import { afterInterruption, afterRejection, afterWaiting } from './refused.js';

/** Why `--strict` keeps work that has passed for a person; null if it may land. */
export function heldByStrict(finished: FinishedCall, { flags, claimed, level }: Validation): string | null {
  const { run, state, iteration } = finished;
  if (!run.settings().strict || isAccepted(finished, iteration.assignment.task)) return null;
  if (flags.length > 0) return `--strict holds it. ${flags.join(' ')}`;
  const isOnlyClaimed =
    claimed && strongest(level, attemptsAt(state, iteration.assignment.task.key).evidence) === 'claimed';
  return isOnlyClaimed ? "--strict holds it. Only the agent's word says that it is done." : null;
}

async function land(finished: FinishedCall, validation: Validation): Promise<Landing> {
  if (!hasPassed(validation)) return { kind: 'refused', validation };
  const held = heldByStrict(finished, validation);
  if (held)
    return {
      kind: 'refused',
      needsHuman: held,
      validation: { ...validation, objection: { summary: held, feedback: '', cause: STRICT_CAUSE } },
    };
  const level = strongest(
    validation.level,
    attemptsAt(finished.state, finished.iteration.assignment.task.key).evidence,
  );
  try {
    return await (finished.workplace.isInPlace ? landInPlace : landFromLane)(finished, { ...validation, level });
  } catch (error) {
    if (!(error instanceof RalphError)) throw error;
    requireDiskSpace([finished.run.path(), finished.location.dir]);
    return { kind: 'refused', validation: interruptedBy(validation, error) };
  }
}

async function conclusionOf(finished: FinishedCall, landing: Landing): Promise<Conclusion> {
  const { validation } = landing;
  if (validation.interruption) return afterInterruption(finished, validation);
  setKeptCall(finished.run.ref.loop, finished.iteration.assignment.task.title, null);
  if (landing.kind === 'landed') return afterLanding(finished, landing);
  if (landing.kind === 'waiting' || !validation.objection) return afterWaiting(finished, validation);
  const rejection = await afterRejection(finished, validation, validation.objection);
  return { ...rejection, needsHuman: landing.needsHuman ?? rejection.needsHuman, hookOutput: landing.hookOutput };
}

export async function concludeBuild(finished: FinishedCall, found: Validation): Promise<Conclusion> {
  const landing = await land(finished, found);
  const conclusion = await conclusionOf(finished, landing);
  const { created, edited, deleted, plan, results } = landing.validation;
  const { key } = finished.iteration.assignment.task;
  const task = assignedTask(finished);
  const isOpen = conclusion.verdict !== 'done';

  const restored = plan.fault ? [`${finished.state.taskFile} was restored, because ${plan.fault}.`] : [];
  const feedback = [...new Set([conclusion.state.feedback[key], ...restored])].filter(Boolean).join('\n\n');
  const told = isOpen ? withFeedback(conclusion.state, key, feedback) : conclusion.state;
  return {
    ...conclusion,
    state: conclusion.attempt ? withAttempts(told, key, { count: attemptsAt(told, key).count + 1 }) : told,
    notes: [...restored, ...(conclusion.notes ?? [])],
    needsHuman: (isOpen ? needsHumanReason(finished.call.finalText) : null) ?? conclusion.needsHuman,
    files: { created: created.length, edited: edited.length + deleted.length },
    checks: results
      .map((result) => (result.hidden ? { ...result, command: HIDDEN_LABEL } : result))
      .map(({ command, passed, durationMs, logDir, failingTests }) => {
        return { command, passed, durationMs, logDir, failingTests };
      }),
    taskId: task?.hasOwnId ? task.id : null,
  };
}
