// Whether a branch has anything to publish.
import { Git } from '../../host/git/git.js';
import { readRecord, writeRecord } from '../../host/records.js';
import type { RunLocation } from '../store/location.js';
import type { Run } from '../store/run.js';
import { texts } from '../store/fact-schemas.js';
import { listIterations } from '../store/iterations.js';
import { checkoutPath } from '../store/paths.js';

const recordPath = (run: Run): string => checkoutPath(run.ref.loop, 'unpublished.json');
const unpublished = (run: Run): string[] => readRecord(recordPath(run), texts) ?? [];

/** Remembers that a push or pull request was begun and has not succeeded, so that a later run tries again. */
export function markUnpublished(run: Run, branch: string, isPending: boolean): void {
  const others = unpublished(run).filter((each) => each !== branch);
  writeRecord(recordPath(run), isPending ? [...others, branch] : others);
}

export async function hasNews(run: Run, location: RunLocation, branch: string): Promise<boolean> {
  if (listIterations(run.ref).some(({ record }) => record?.facts.commit)) return true;
  const git = new Git(location.dir, run.env);
  const base = location.userBranch;
  if (base && base !== branch && (await git.hasSameTree(base, branch))) return false;
  if (unpublished(run).includes(branch)) return true;
  return (await git.attempt(['rev-list', '-1', `refs/heads/${branch}`, '--not', '--remotes'])).stdout !== '';
}
