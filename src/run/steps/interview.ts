import { setTimeout as sleep } from 'node:timers/promises';
import { addToInterview, readInterview } from '../phases/specs/interview-file.js';
import { openTurn, withAnswer } from '../phases/specs/transcript.js';
import { locationOf } from '../store/location.js';
import type { Run } from '../store/run.js';
import { checkName } from '../store/paths.js';

/** Editors save in several writes, so the file must hold still for one whole look. */
const LOOK_MS = 1000;

export async function recordAnswer(run: Run, id: string, answer: string): Promise<void> {
  await addToInterview(locationOf(run).dir, run.path('answers', checkName(id)), (text) => withAnswer(text, answer));
}

/** Returns once a person has saved an answer in the interview file. */
export async function awaitAnswer(run: Run, signal: AbortSignal): Promise<void> {
  const { dir } = locationOf(run);
  for (let earlier: string | undefined; ; await sleep(LOOK_MS, null, { signal })) {
    const text = readInterview(dir);
    if (text === earlier && openTurn(text) === null) return;
    earlier = text;
  }
}
