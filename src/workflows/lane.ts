import { CancellationScope } from '@temporalio/workflow';
import type { Assignment } from '../loop/facts.js';
import { labelled } from './activities.js';

export const stepLabel = (step: string, { iteration, task }: Assignment): string =>
  `${iteration}. ${step}: ${task.title}`;

/** The steps of an iteration that come before the commit. */
export async function work(assignment: Assignment, review: boolean): Promise<void> {
  await labelled(stepLabel('Invoke agent', assignment)).invokeAgent(assignment);
  await labelled(stepLabel('Validate', assignment)).validate(assignment);
  if (review) await labelled(stepLabel('Review', assignment)).review(assignment);
}

/** The same steps as a child workflow, under `--parallel`. Cancelling one lane stops the whole run now. */
export async function ralphLane(assignment: Assignment, review: boolean): Promise<void> {
  const { loop, run, phase } = assignment;
  const halt = (): Promise<void> => labelled('Stop now').halt({ loop, run, phase });
  void CancellationScope.current().cancelRequested.catch(() => CancellationScope.nonCancellable(halt));
  await CancellationScope.nonCancellable(() => work(assignment, review));
}
