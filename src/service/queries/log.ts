// A run's whole log from its start, and if asked, as it grows.
import { RalphError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { openLog, type LogEvent } from '../../run/report/log.js';
import { openRawLog, type RawChunk } from '../../run/report/raw-log.js';
import { tailRun, type Reader } from '../../run/report/tail.js';
import { listIterations, type StoredIteration } from '../../run/store/iterations.js';
import { readEnd } from '../../run/store/run-record.js';
import type { ProjectInput } from '../catalogue.js';
import type { Context } from '../context.js';
import { chosenRun } from '../projects/past-runs.js';

export interface LogBatch {
  workflowId: string;
  run: string;
  events: LogEvent[];
}

/** Says so when there is nothing to show, since silence would look like an agent that printed nothing. */
function checkFound({ say }: Context, ref: RunRef, iteration: number | null): void {
  const numbers = listIterations(ref).map(({ assignment }) => assignment.iteration);
  if (iteration !== null && !numbers.includes(iteration)) {
    const last = numbers.length > 0 ? `Its last is ${Math.max(...numbers)}.` : 'It has none.';
    throw new RalphError(`The run ${ref.run} has no iteration ${iteration}. ${last}`);
  }
  if (numbers.length === 0) say(`The run ${ref.run} has made no agent call.`);
}

function tail<T>(
  context: Context,
  ref: RunRef,
  input: ProjectInput<'log'>,
  open: (stored: StoredIteration) => Reader<T>,
  interleave: boolean,
): AsyncGenerator<T> {
  const { follow = false, iteration = null } = input;
  const waits = follow && !readEnd(ref);
  if (!waits) checkFound(context, ref, iteration);
  return (async function* () {
    yield* tailRun(ref, { follow, iteration, interleave }, open);
    if (waits) checkFound(context, ref, iteration);
  })();
}

/** The first batch is empty, and names the run. */
export async function* log(context: Context, input: ProjectInput<'log'>): AsyncGenerator<LogBatch> {
  const ref = chosenRun(input.loop, input.run);
  const batches = tail(context, ref, input, openLog, true);
  yield { workflowId: ref.loop, run: ref.run, events: [] };
  for await (const events of batches) yield { workflowId: ref.loop, run: ref.run, events };
}

export async function* rawLog(
  context: Context,
  input: ProjectInput<'rawLog'>,
): AsyncGenerator<{ stream: RawChunk['stream']; base64: string }> {
  for await (const { stream, bytes } of tail(context, chosenRun(input.loop, input.run), input, openRawLog, false))
    yield { stream, base64: bytes.toString('base64') };
}
