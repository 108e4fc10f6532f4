import { setTimeout as sleep } from 'node:timers/promises';
import { addToInterview, readInterview } from '../modes/specs/interview-file.js';
import { openTurn, withAnswer } from '../modes/specs/transcript.js';
import { siteOf } from '../place/site.js';
import type { Run } from '../run.js';
import { checkName } from '../store/paths.js';

/** Editors save in several writes, so the file must hold still for one whole look. */
const LOOK_MS = 1000;

export async function recordAnswer(run: Run, id: string, answer: string): Promise<void> {
  await addToInterview(siteOf(run).dir, run.path('answers', checkName(id)), (text) => withAnswer(text, answer));
}

/** Returns once a person has saved an answer in the interview file. */
export async function awaitAnswer(run: Run, signal: AbortSignal): Promise<void> {
  const { dir } = siteOf(run);
  for (let earlier: string | undefined; ; await sleep(LOOK_MS, null, { signal })) {
    const text = readInterview(dir);
    if (text === earlier && openTurn(text) === null) return;
    earlier = text;
  }
}
