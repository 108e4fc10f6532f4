// The runs whose last work could not be saved as they ended. The next start does that first.
import { readRecord, writeRecord } from '../../host/records.js';
import type { RunRef } from '../../loop/facts.js';
import { texts } from './fact-schemas.js';
import { checkoutPath } from './paths.js';

export const unsavedRunsPath = (loop: string): string => checkoutPath(loop, 'unwound.json');
export const listUnsavedRuns = (loop: string): string[] => readRecord(unsavedRunsPath(loop), texts) ?? [];

export function noteUnsavedRun({ loop, run }: RunRef): void {
  writeRecord(unsavedRunsPath(loop), [...new Set([...listUnsavedRuns(loop), run])]);
}
