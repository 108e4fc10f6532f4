// `retry --from-rejected`: a task's next call starts from the work that was kept for it.
import { changesBetween, pathsOf } from '../../host/git/trees.js';
import type { TaskRef } from '../../loop/facts.js';
import { listSome } from '../../loop/format.js';
import { changeFiles, editedAmong } from '../workspace/change-files.js';
import { readLeftover, stampsOf, updateLeftover } from '../workspace/leftover.js';
import { readFolder } from '../workspace/read-folder.js';
import { hasGit, type WorkDir } from '../workspace/work-dir.js';
import { historyOf } from '../phases/build/held.js';
import { listIterations } from '../store/iterations.js';
import type { PhaseContext } from '../store/phase-state.js';

/** The ref that a person asked to start from, unless the task has had an iteration since. */
function wantedRef(context: PhaseContext, { key, title }: TaskRef): string | null {
  const { attempts, decisions } = historyOf(context, key, title);
  const retry = decisions.findLast(({ choice }) => choice.kind === 'retry');
  if (retry?.choice.kind !== 'retry' || !retry.choice.ref) return null;
  const own = listIterations(context.run.ref).flatMap(({ record }) =>
    record?.facts.task.key === key && record.facts.verdict !== 'skipped' ? record : [],
  );
  return [...attempts, ...own].some(({ endedAtMs }) => endedAtMs > retry.atMs) ? null : retry.choice.ref;
}

/** Puts that work into the folder as the task's own. Returns what a person should know. */
export async function restoreKeptWork(context: PhaseContext, workDir: WorkDir, task: TaskRef): Promise<string[]> {
  const ref = wantedRef(context, task);
  if (!ref || !hasGit(workDir) || readLeftover(workDir).unlanded.paths.length > 0) return [];
  const afresh = (why: string): string[] => [`"${task.title}" did not start from ${ref}, because ${why}.`];
  const [commit, parent] = [await workDir.git.resolve(ref), await workDir.git.resolve(`${ref}^`)];
  if (!commit) return afresh('that ref is gone');
  const paths = pathsOf(await changesBetween(workDir.git, parent, commit)).filter(
    (path) => !workDir.roles.isManaged(path),
  );
  const dirty = new Set(pathsOf((await readFolder(workDir)).files));
  const inTheWay = [
    ...(await editedAmong(workDir, parent, commit)).filter((path) => dirty.has(path)),
    ...(await editedAmong(workDir, parent, commit, { unmergeable: true })),
  ];
  if (inTheWay.length > 0) return afresh(`it conflicts with newer edits in ${listSome([...new Set(inTheWay)])}`);

  await changeFiles(workDir, parent, commit);
  const files = (await readFolder(workDir)).files.filter(({ path }) => paths.includes(path));
  updateLeftover(workDir, {
    unlanded: { paths: pathsOf(files), shared: [] },
    commit,
    owner: task.key,
    title: task.title,
    stamps: stampsOf(files),
  });
  return [];
}
