import { CancellationScope } from '@temporalio/workflow';
import type { Assignment, Called, PassedCandidate, Verified } from '../loop/facts.js';
import { activitiesNamed, RETRIES } from './activities.js';

export const stepLabel = (step: string, { iteration, task }: Assignment): string =>
  `${iteration}. ${step}: ${task.title}`;

/** Under the second release a call passed on no candidate, and under the first it had no result at all. */
export async function invokeAgent(assignment: Assignment): Promise<Partial<Called>> {
  const called = await activitiesNamed(stepLabel('Invoke agent', assignment)).invokeAgent(assignment);
  return { ...called };
}

/** The steps between the call and the landing. */
export async function judge(assignment: Assignment, candidate: PassedCandidate, review: boolean): Promise<Verified> {
  const verified = await activitiesNamed(stepLabel('Validate', assignment)).validate(assignment, candidate);
  return review ? activitiesNamed(stepLabel('Review', assignment)).review(assignment, candidate) : verified;
}

/**
 * A lane's call as a child workflow, under `--parallel`. Cancelling one lane stops the whole run now. With `callOnly`
 * it ends with the call, so that the lane is free for the next task while this one is judged.
 */
export async function ralphLane(assignment: Assignment, review: boolean, callOnly = false): Promise<Partial<Called>> {
  const { loop, run, phase } = assignment;
  const halt = (): Promise<void> => activitiesNamed('Stop now', RETRIES.brief).halt({ loop, run, phase });
  void CancellationScope.current().cancelRequested.catch(() => CancellationScope.nonCancellable(halt));
  return CancellationScope.nonCancellable(async () => {
    const called = await invokeAgent(assignment);
    if (!callOnly) await judge(assignment, called.candidate, review);
    return called;
  });
}
