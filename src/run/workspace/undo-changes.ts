// For calls that may change nothing but the plan: the interview, planning, an audit, and a review without git.
import { join } from 'node:path';
import { endedAtMs } from '../../host/process/call-folder.js';
import { once } from '../../host/records.js';
import { NeedsPerson } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import { texts } from '../store/fact-schemas.js';
import type { Snapshot } from '../store/work.js';
import { capture, captureSchema } from './capture.js';
import { readOwnership } from './ownership.js';
import { revertPublished } from './published.js';
import type { EndedCall } from './restore-after-call.js';
import { takeOut, type Saved } from './take-out.js';
import { hasGit, type WorkDir } from './work-dir.js';

/** Undoes everything that the call in `dir` changed, and keeps it on a ref. Returns notes, which leave out `allowed`. */
export function undoChanges(
  workDir: WorkDir,
  before: Snapshot,
  { dir, name }: Omit<EndedCall, 'endedAtMs'>,
  allowed: string[] = [],
): Promise<string[]> {
  return once(join(dir, 'strays.json'), texts, async () => {
    const captured = await once(join(dir, 'captured.json'), captureSchema, () =>
      capture(workDir, before, { dir, name, endedAtMs: endedAtMs(dir) }),
    );
    const { created, edited, deleted, surprise, notes, candidate } = captured;
    if (surprise) throw new NeedsPerson(surprise);
    let saved: Saved | null = null;
    if (hasGit(workDir)) {
      const frozen =
        candidate.published.length > 0 ? await revertPublished(workDir, candidate, candidate.work) : candidate;
      saved = await takeOut(workDir, frozen, { name, subject: 'Changes that this step may not make' });
    }
    // The agent may run the checks, and they write these.
    const { outputs } = readOwnership(workDir);
    const paths = listSome(
      [...created, ...edited, ...deleted].filter((path) => !(path in outputs) && !allowed.includes(path)),
    );
    const fate = saved ? `That is undone, and saved on ${saved.ref}.` : 'That cannot be undone.';
    return [...notes, ...(paths ? [`The agent changed ${paths}, which this step may not do. ${fate}`] : [])];
  });
}
