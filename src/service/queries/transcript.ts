// Any part of a call's transcript, at the same cost wherever it lies. A part is the lines that end in one slice of the file.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sizeOf } from '../../host/files.js';
import { startOfLine } from '../../host/lines.js';
import { readRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import { CallLog, type Said, type Stream } from '../../run/report/call-log.js';
import { folderOf } from '../../run/report/log.js';
import { CALL_ROLES, callDirOf, RESULT_FILE, type CallRole } from '../../run/store/calls.js';
import { assignmentSchema } from '../../run/store/fact-schemas.js';
import { ASSIGNMENT_FILE, RECORD_FILE } from '../../run/store/iterations.js';
import { callPath } from '../../run/store/paths.js';
import { Run } from '../../run/store/run.js';
import type { ProjectInput } from '../catalogue.js';
import type { Context } from '../context.js';

export interface TranscriptPart {
  title: string;
  iteration: number;
  /** The calls and streams of this iteration that have printed anything. */
  sources: { role: CallRole; stream: Stream }[];
  part: number;
  parts: number;
  said: Said[];
  /** Whether the call has ended. Until then its last part grows, and more may follow. */
  isOver: boolean;
}

const PART_BYTES = 64 * 1024;

/** By default the last part of what the builder printed. */
export async function transcript(_context: Context, input: ProjectInput<'transcript'>): Promise<TranscriptPart> {
  const { role = 'work', stream = 'stdout' } = input;
  const assignment = readRecord(callPath(input, ASSIGNMENT_FILE), assignmentSchema);
  if (!assignment) throw new RalphError('That call has not begun, or `clean` has removed its logs.');
  const [run, dir] = [Run.open(assignment), callDirOf(callPath(input), role)];
  // Looked at before the size, so that an ended call is read whole.
  const isOver = existsSync(join(dir, RESULT_FILE)) || existsSync(callPath(input, RECORD_FILE));
  const parts = Math.max(1, Math.ceil(sizeOf(join(dir, stream)) / PART_BYTES));
  const part = Math.min(input.part ?? Infinity, parts - 1);

  // The part before is read and dropped, because an event may complete one that came earlier.
  const from = startOfLine(join(dir, stream), Math.max(0, part - 1) * PART_BYTES);
  const log = CallLog.open(dir, folderOf(run, assignment.lane), from);
  await log?.step(stream, part * PART_BYTES - from);
  const said = (await log?.step(stream, PART_BYTES)) ?? [];
  if (log && isOver && part === parts - 1) said.push(...(await log.finish([stream])));

  const streams = CALL_ROLES.flatMap((each) => [
    { role: each, stream: 'stdout' as const },
    { role: each, stream: 'stderr' as const },
  ]);
  return {
    title: assignment.task.title,
    iteration: assignment.iteration,
    sources: streams.filter((each) => sizeOf(join(callDirOf(callPath(input), each.role), each.stream)) > 0),
    part,
    parts,
    said: said.map(({ type, text }) => ({ type, text: run.redact(text) })),
    isOver,
  };
}
