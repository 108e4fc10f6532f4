import { join } from 'node:path';
import * as z from 'zod/mini';
import { readUserText } from '../../../host/files.js';
import { writeUserText } from '../../../host/put-files.js';
import { once } from '../../../host/records.js';
import { INTERVIEW_FILE } from '../../../loop/interview.js';

const MAX_INTERVIEW_BYTES = 4 * 2 ** 20;

export const readInterview = (dir: string): string =>
  readUserText(join(dir, INTERVIEW_FILE), MAX_INTERVIEW_BYTES) ?? '';

export const writeInterview = (dir: string, text: string): void => writeUserText(join(dir, INTERVIEW_FILE), text);

/** Adds to the interview exactly once for each `record`, wherever a crash falls. */
export function addToInterview(dir: string, record: string, add: (text: string) => string): Promise<boolean> {
  return once(`${record}.done.json`, z.boolean(), async () => {
    const intended = await once(`${record}.json`, z.string(), () => add(readInterview(dir)));
    const text = readInterview(dir);
    if (!text.startsWith(intended)) writeInterview(dir, add(text));
    return true;
  });
}
