// The plan in the user's checkout, as a run in a worktree last took it in.
import * as z from 'zod/mini';
import { readRecord, writeRecord } from '../../host/records.js';
import { maybeText } from './fact-schemas.js';
import type { Run } from './run.js';

const schema = z.object({ text: maybeText });

/** Undefined for a run that an earlier release began. */
export const readUsersPlan = (run: Run): string | null | undefined =>
  readRecord(run.path('users-plan.json'), schema)?.text;

export const noteUsersPlan = (run: Run, text: string | null): void =>
  void writeRecord(run.path('users-plan.json'), { text });
