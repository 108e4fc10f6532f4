// The files that a folder has and a fresh clone of a commit would not.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { statEntry } from '../../host/entries.js';
import { isWithin } from '../../host/paths.js';
import type { CandidateRecord } from '../store/candidates.js';
import { boolean, text } from '../store/fact-schemas.js';
import { isSmall } from './clone-files.js';
import { dependenciesIn } from './dependencies.js';
import { isCache, isRebuilt, whyJunk } from './junk.js';
import { readFolder } from './read-folder.js';
import type { WorkDir } from './work-dir.js';

export const localFileSchema = z.object({
  path: text,
  /** `uncommitted` and `ignored` files are the user's. An agent or a tool made the others. */
  kind: z.enum(['uncommitted', 'ignored', 'left-out', 'built']),
  /** Whether git has another version of it. */
  isTracked: boolean,
});
export type LocalFile = z.infer<typeof localFileSchema>;

const MOST_FILES = 500;
const LARGEST = { files: 2000, bytes: 100 * 2 ** 20 };

/** Without what every worktree is given, and what is too large to try out. */
export async function listLocalFiles(
  workDir: WorkDir,
  work: Pick<CandidateRecord, 'paths' | 'shared'>,
): Promise<LocalFile[]> {
  const { root, startedAtMs } = workDir;
  const now = await readFolder(workDir);
  const given = dependenciesIn(workDir, now).paths;
  const isNew = (path: string): boolean => (statEntry(join(root, path))?.birthtimeMs ?? 0) > startedAtMs;
  const uncommitted = now.files.flatMap(({ path, head }): LocalFile | [] => {
    if (work.paths.includes(path) && !work.shared.includes(path)) return [];
    return { path, kind: !head && isNew(path) && whyJunk(root, path) ? 'left-out' : 'uncommitted', isTracked: !!head };
  });
  const hidden = [...now.ignored, ...now.nested].map((entry): LocalFile => {
    const path = entry.replace(/\/$/, '');
    return { path, kind: isRebuilt(entry) ? 'built' : isNew(path) ? 'left-out' : 'ignored', isTracked: false };
  });
  return [...uncommitted, ...hidden]
    .filter(({ path }) => !isCache(`${path}/`) && !isCache(path) && !given.some((place) => isWithin(path, place)))
    .slice(0, MOST_FILES)
    .filter(({ path }) => isSmall(root, path, LARGEST));
}
