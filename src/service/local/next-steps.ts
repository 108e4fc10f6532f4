import type { NextStep } from '../../run/report/next-steps.js';

/** Empty where the project cannot be read, which must not hide what the caller has to say. The code loads on demand. */
export async function nextStepsIn(loop: string): Promise<NextStep[]> {
  const { nextStepsOf } = await import('../../run/report/next-steps.js');
  return nextStepsOf(loop).catch(() => []);
}
