// The folder after the checks, which a formatter, a package manager or a person may have changed meanwhile.
import * as z from 'zod/mini';
import { pathsOf } from '../../host/git/trees.js';
import { boolean, texts } from '../store/fact-schemas.js';
import { candidateSchema, type Candidate, type FileState } from '../store/work.js';
import { freeze } from './candidate.js';
import { changeFiles } from './change-files.js';
import { noteOutputs, readLeftover } from './leftover.js';
import { managerOf } from './lock-files.js';
import { byPath, readFolder, type FolderState } from './read-folder.js';
import { requireNoSurprise } from './surprise.js';
import { hasGit, type WorkDir } from './work-dir.js';

export const recaptureSchema = z.object({
  /** Null when the work and the branch are as they were. */
  candidate: z.nullable(candidateSchema),
  /** Whether all that changed the work was files that the checks are known to write. */
  onlyOutputs: boolean,
  /** Tracked files that changed for the first time. If the next run writes them too, they are the checks' output. */
  suspects: texts,
  files: candidateSchema.shape.files,
});
type Recapture = z.infer<typeof recaptureSchema>;

/** Puts back the files of the work that a stash or a checkout has reverted. Says whether there were any. */
async function putBack(workDir: WorkDir, { base, commit, work }: Candidate, now: FolderState): Promise<boolean> {
  const gone = work.paths.filter((path) => !now.status.has(path) && !work.shared.some((file) => file.path === path));
  if (!hasGit(workDir) || gone.length === 0) return false;
  await changeFiles(workDir, base, commit, new Set(gone));
  return true;
}

/** What is reverted a second time is the checks' own doing, so only a first look `restores` it. */
export async function recapture(workDir: WorkDir, candidate: Candidate, restores = true): Promise<Recapture> {
  let now = await readFolder(workDir, candidate.files);
  requireNoSurprise(workDir, now);
  const restored = restores && (await putBack(workDir, candidate, now));
  if (restored) now = await readFolder(workDir, candidate.files);
  const { outputs } = readLeftover(workDir);
  const [before, after, work] = [byPath(candidate.files), byPath(now.files), new Set(candidate.work.paths)];
  const edited = [...work].filter((path) => before.get(path)?.stamp !== after.get(path)?.stamp);
  const isUsers = (path: string): boolean => before.has(path) && outputs[path] !== before.get(path)?.stamp;
  const written = hasGit(workDir)
    ? now.files.filter(({ path, stat }) => !work.has(path) && !isUsers(path) && before.get(path)?.stat !== stat)
    : [];
  const joining = written.filter(({ path, head }) => managerOf(path) !== null || (head !== null && path in outputs));
  const suspects = pathsOf(written.filter((file) => file.head !== null && !joining.includes(file)));
  noteOutputs(workDir, written);
  if (!restored && edited.length + joining.length === 0 && now.head === candidate.base)
    return { candidate: null, onlyOutputs: false, suspects, files: now.files };

  // Whoever wrote these, it was not the call, so they are saved like the user's.
  const shared = byPath(candidate.work.shared);
  const outside = [...edited.flatMap((path) => after.get(path) ?? []), ...joining].filter(({ path }) => {
    return hasGit(workDir) && (!shared.has(path) || shared.get(path)?.role);
  });
  for (const file of outside) {
    workDir.copies.save(file);
    shared.set(file.path, { ...file, role: 'joined', joinedAt: candidate.commit } satisfies FileState);
  }
  const paths = [...work, ...pathsOf(joining)];
  const next = await freeze(workDir, { ...candidate, work: { paths, shared: [...shared.values()] } }, now);
  const onlyOutputs = !restored && now.head === candidate.base && edited.every((path) => path in outputs);
  return { candidate: next, onlyOutputs, suspects, files: now.files };
}

/** Runs `work`, which runs the project's commands, and notes the files that they write. */
export async function notingOutputs<T>(workDir: WorkDir, work: () => Promise<T>): Promise<T> {
  if (!hasGit(workDir)) return work();
  const { files } = await readFolder(workDir);
  const result = await work();
  const [before, { outputs }] = [byPath(files), readLeftover(workDir)];
  const isOutput = ({ path }: FileState): boolean => !before.has(path) || outputs[path] === before.get(path)?.stamp;
  noteOutputs(workDir, (await readFolder(workDir, files)).files.filter(isOutput));
  return result;
}
