import { CancellationScope } from '@temporalio/workflow';
import type { NewRun } from '../loop/launch.js';
import type { LoopStatus } from '../loop/status.js';
import { Display } from './display.js';
import { resultOf } from './ending.js';
import { Phases } from './phases.js';

/** A run of several phases. */
export async function ralphPipeline(run: NewRun): Promise<LoopStatus> {
  const display = new Display({ ...run.ref, phase: run.phases[0] ?? 'build' });
  const phases = new Phases(display);
  const status = await CancellationScope.nonCancellable(() => phases.run(run));
  display.show(status);
  await display.flush();
  return resultOf(status, phases.signals.cancelled);
}
