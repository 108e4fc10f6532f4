import { CancellationScope } from '@temporalio/workflow';
import type { Assignment, Invoked, Validated } from '../loop/facts.js';
import { activitiesNamed, RETRIES } from './activities.js';

export const stepLabel = (step: string, { iteration, task }: Assignment): string =>
  `${iteration}. ${step}: ${task.title}`;

export const invokeAgent = (assignment: Assignment): Promise<Invoked> =>
  activitiesNamed(stepLabel('Invoke agent', assignment)).invokeAgent(assignment);

/** The steps between the call and the commit. */
export async function judge(assignment: Assignment, review: boolean): Promise<Validated> {
  const validated = await activitiesNamed(stepLabel('Validate', assignment)).validate(assignment);
  return review ? activitiesNamed(stepLabel('Review', assignment)).review(assignment) : validated;
}

/**
 * A lane's call as a child workflow, under `--parallel`. Cancelling one lane stops the whole run now. With `callOnly`
 * it ends with the call, so that the lane is free for the next task while this one is judged.
 */
export async function ralphLane(assignment: Assignment, review: boolean, callOnly = false): Promise<Invoked> {
  const { loop, run, phase } = assignment;
  const halt = (): Promise<void> => activitiesNamed('Stop now', RETRIES.brief).halt({ loop, run, phase });
  void CancellationScope.current().cancelRequested.catch(() => CancellationScope.nonCancellable(halt));
  return CancellationScope.nonCancellable(async () => {
    const invoked = await invokeAgent(assignment);
    if (!callOnly) await judge(assignment, review);
    return invoked;
  });
}
