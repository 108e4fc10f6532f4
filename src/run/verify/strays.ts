// For calls that may change nothing but the plan: the interview, planning, a review and an audit.
import { join } from 'node:path';
import { once } from '../../host/records.js';
import { NeedsPerson } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { endedAtMs, type FinishedCall } from '../agent/finished-call.js';
import { capture, captureSchema } from '../workspace/capture.js';
import { readLeftover } from '../workspace/leftover.js';
import { revertPublished, takeOut } from '../workspace/save.js';
import { hasGit } from '../workspace/work-dir.js';
import { texts } from '../store/fact-schemas.js';

/** Undoes everything that the call in `dir` changed, and keeps it on a ref. Returns notes. */
export function undoStrays(
  { iteration, workDir, before }: FinishedCall,
  { base = before.base, dir = iteration.dir, name = `stray-${iteration.name}` } = {},
): Promise<string[]> {
  return once(join(dir, 'strays.json'), texts, async () => {
    const captured = await once(join(dir, 'captured.json'), captureSchema, () =>
      capture(workDir, base, { dir, name, endedAtMs: endedAtMs(dir) }),
    );
    const { created, edited, deleted, surprise, notes } = captured;
    if (surprise) throw new NeedsPerson(surprise);
    const label = { name, subject: 'Changes that this step may not make' };
    const saved = hasGit(workDir)
      ? await takeOut(workDir, await revertPublished(workDir, captured.candidate), label)
      : null;
    // A reviewer may run the checks, and they write these.
    const { outputs } = readLeftover(workDir);
    const paths = listSome([...created, ...edited, ...deleted].filter((path) => !(path in outputs)));
    const fate = saved ? `That is undone, and kept on ${saved.ref}.` : 'That cannot be undone.';
    return [...notes, ...(paths ? [`The agent changed ${paths}, which this step may not do. ${fate}`] : [])];
  });
}
