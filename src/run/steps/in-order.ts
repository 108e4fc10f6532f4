// The steps of an iteration as the workflow takes them, for an iteration that has lost its workflow. A step that has
// run finds its result on record.
import type { Candidate, IterationFacts } from '../../loop/facts.js';
import type { Iteration } from '../store/iteration.js';
import { callStep } from './call/index.js';
import { landStep } from './land/index.js';
import { reviewStep } from './review/index.js';
import { verifyStep } from './verify/index.js';

/** The candidate, once it has been verified and reviewed. */
export async function judgedCandidate(iteration: Iteration): Promise<Candidate | null> {
  const { candidate } = await callStep(iteration);
  await verifyStep(iteration, candidate);
  await reviewStep(iteration, candidate);
  return candidate;
}

export const runAllSteps = async (iteration: Iteration): Promise<IterationFacts> =>
  landStep(iteration, await judgedCandidate(iteration));
