// An iteration that the first release had begun to judge or land is judged again from its call, which is not repeated.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { listNames } from '../../host/files.js';
import { isClaimed } from '../../host/process/call-folder.js';
import { supervise } from '../../host/process/supervise.js';
import { once, readRecord } from '../../host/records.js';
import type { FinishedCall } from '../agent/finished-call.js';
import { resetLane } from '../workspace/restack.js';
import { hasGit } from '../workspace/work-dir.js';
import { writeTaskText } from '../plan/task-source.js';
import { mustEnd } from '../store/halt.js';
import { trackedTasksSchema } from '../store/phase-state.js';

export async function takeOverFromFirstRelease({
  run,
  iteration,
  workDir,
  state,
  before,
}: FinishedCall): Promise<void> {
  if (before.base.label !== null || !existsSync(iteration.path('judgement.json'))) return;
  await once(iteration.path('taken-over.json'), z.boolean(), async () => {
    const merges = listNames(iteration.dir).filter((name) => /^(merge-\d+|after-hook)$/.test(name));
    const commands = [iteration.dir, ...merges.map((name) => iteration.path(name))].flatMap((dir) => {
      return listNames(dir).flatMap((name) => (/^(check-|commit)/.test(name) ? join(dir, name) : []));
    });
    for (const dir of commands.filter(isClaimed)) await supervise(dir, null, () => (mustEnd(run) ? 'stop' : null));

    // Its merge queue moved a lane's work, and dropped the tick. The work goes back onto the commit that it was made on.
    const work = readRecord(iteration.path('work.json'), z.string());
    if (work && hasGit(workDir) && before.base.head) {
      await resetLane(workDir, null, work);
      await workDir.git.run(['reset', '--quiet', '--soft', before.base.head]);
    }
    const judgement = readRecord(iteration.path('judgement.json'), z.object({ tasks: trackedTasksSchema }));
    if (work) writeTaskText(workDir.dir, state.taskFile, judgement?.tasks.text ?? null);
    return true;
  });
}
