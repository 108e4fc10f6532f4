// The runs whose last work could not be saved as they ended. The next start does that first.
import { readRecord, writeRecord } from '../../host/records.js';
import type { RunRef } from '../../loop/facts.js';
import { texts } from './fact-schemas.js';
import { checkoutPath } from './paths.js';

export const unwoundListPath = (loop: string): string => checkoutPath(loop, 'unwound.json');
export const listUnwound = (loop: string): string[] => readRecord(unwoundListPath(loop), texts) ?? [];

export function noteUnwound({ loop, run }: RunRef): void {
  writeRecord(unwoundListPath(loop), [...new Set([...listUnwound(loop), run])]);
}
