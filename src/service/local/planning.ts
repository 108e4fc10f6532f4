// What a start needs before any server: the run that a request stands for, and what it would do.
import { dryRun } from '../../run/start/dry-run.js';
import { preflight } from '../../run/start/preflight.js';
import type { PlannedRun } from '../../run/start/request.js';

export { MAX_PROMPT_BYTES } from '../../run/agent/prompt-source.js';
export { planRun, wantsStdin, type PlannedRun, type StartRequest } from '../../run/start/request.js';

export async function previewRun(planned: PlannedRun, say: (line: string) => void): ReturnType<typeof dryRun> {
  for (const line of await preflight(planned)) say(line);
  return dryRun(planned);
}
