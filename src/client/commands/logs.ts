import { RalphError, UsageError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { openLog, type LogEvent } from '../../run/report/log.js';
import { openRawLog } from '../../run/report/raw-log.js';
import { tailRun } from '../../run/report/tail.js';
import { listIterations } from '../../run/store/iterations.js';
import { readEnd } from '../../run/store/run-record.js';
import type { Invocation } from '../invocation.js';
import { chosenRun } from '../../service/projects/past-runs.js';
import { jsonText, printLines, rawWriter, say } from '../terminal.js';
import { logLines } from '../views/log-text.js';
import type { Line } from '../views/status-text.js';

function iterationIn({ options: { iteration } }: Invocation): number | null {
  if (iteration === undefined) return null;
  if (/^#?0*[1-9]\d*$/.test(String(iteration))) return Number(String(iteration).replace('#', ''));
  throw new UsageError(`--iteration must be a whole number from 1, got "${iteration}".`);
}

/** Says so when there is nothing to show, since silence would look like an agent that printed nothing. */
function checkFound(ref: RunRef, iteration: number | null): void {
  const numbers = listIterations(ref).map(({ assignment }) => assignment.iteration);
  if (iteration !== null && !numbers.includes(iteration)) {
    const last = numbers.length > 0 ? `Its last is ${Math.max(...numbers)}.` : 'It has none.';
    throw new RalphError(`The run ${ref.run} has no iteration ${iteration}. ${last}`);
  }
  if (numbers.length === 0) say(`The run ${ref.run} has made no agent call.`);
}

/** One object, written as its events are read. */
async function printObject({ loop, run }: RunRef, batches: AsyncIterable<LogEvent[]>): Promise<void> {
  await printLines([[`{"workflowId":${jsonText(loop)},"run":${jsonText(run)},"events":[`]]);
  let count = 0;
  for await (const events of batches)
    await printLines(events.map((event): Line => [`${count++ > 0 ? ',' : ''}${jsonText(event)}`]));
  await printLines([[']}']]);
}

export async function logs(invocation: Invocation): Promise<void> {
  const { raw, json } = invocation.options;
  if (raw && json) throw new UsageError('--raw cannot go with --json.');
  const iteration = iterationIn(invocation);
  const ref = chosenRun(invocation);
  const follow = invocation.options.follow === true;
  const waits = follow && !readEnd(ref);
  if (!waits) checkFound(ref, iteration);

  const options = { follow, iteration, interleave: !raw };
  if (raw) {
    const writers = { stdout: rawWriter(process.stdout), stderr: rawWriter(process.stderr) };
    for await (const { stream, bytes } of tailRun(ref, options, openRawLog)) await writers[stream](bytes);
  } else if (json && !follow) {
    await printObject(ref, tailRun(ref, options, openLog));
  } else {
    const linesOf = json ? (event: LogEvent): Line[] => [[jsonText(event)]] : logLines;
    for await (const events of tailRun(ref, options, openLog)) await printLines(events.flatMap(linesOf));
  }
  if (waits) checkFound(ref, iteration);
}
