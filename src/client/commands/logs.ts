import { UsageError } from '../../loop/errors.js';
import type { LogEvent } from '../../run/report/log.js';
import type { LogBatch } from '../../service/queries/log.js';
import { serviceOf } from '../context.js';
import type { Invocation } from '../invocation.js';
import { jsonText, printLines, rawWriter } from '../terminal.js';
import { logLines } from '../views/log-text.js';
import type { Line } from '../views/status-text.js';

function iterationIn({ options: { iteration } }: Invocation): number | undefined {
  if (iteration === undefined) return undefined;
  if (/^#?0*[1-9]\d*$/.test(String(iteration))) return Number(String(iteration).replace('#', ''));
  throw new UsageError(`--iteration must be a whole number from 1, got "${iteration}".`);
}

/** One object, written as its events are read. */
async function printObject(batches: AsyncIterable<LogBatch>): Promise<void> {
  let [isOpen, count] = [false, 0];
  for await (const { workflowId, run, events } of batches) {
    if (!isOpen) await printLines([[`{"workflowId":${jsonText(workflowId)},"run":${jsonText(run)},"events":[`]]);
    isOpen = true;
    await printLines(events.map((event): Line => [`${count++ > 0 ? ',' : ''}${jsonText(event)}`]));
  }
  await printLines([[']}']]);
}

export async function logs(invocation: Invocation): Promise<void> {
  const {
    args: [loop],
    options: { raw, json, run, follow },
  } = invocation;
  if (raw && json) throw new UsageError('--raw cannot go with --json.');
  const service = serviceOf(invocation);
  const input = {
    loop,
    run: run ? String(run) : undefined,
    iteration: iterationIn(invocation),
    follow: follow === true,
  };
  if (raw) {
    const writers = { stdout: rawWriter(process.stdout), stderr: rawWriter(process.stderr) };
    for await (const { stream, base64 } of service.rawLog(input)) await writers[stream](Buffer.from(base64, 'base64'));
  } else if (json && !follow) {
    await printObject(service.log(input));
  } else {
    const linesOf = json ? (event: LogEvent): Line[] => [[jsonText(event)]] : logLines;
    for await (const { events } of service.log(input)) await printLines(events.flatMap(linesOf));
  }
}
