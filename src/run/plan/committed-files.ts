// Reads and writes the plan and the progress file in commits, with no checkout.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { statEntry } from '../../host/entries.js';
import { inScratchDir, readText } from '../../host/files.js';
import type { Git } from '../../host/git/git.js';
import { buildTree, inScratchIndex } from '../../host/git/trees.js';
import { isInFolder, relativePath } from '../../host/paths.js';
import { writeUserText } from '../../host/put-files.js';
import { readTaskText, writeTaskText } from './task-source.js';

/** Where a project's own files are. */
export interface PlanFiles {
  git: Git;
  /** The project's folder, at or below `git.root`. */
  dir: string;
  taskFile: string | null;
  progressFile: string | null;
}

/** The path that git knows a file of the project by; null if it is outside the repository, or in another one within it. */
export function pathInGit({ git, dir }: PlanFiles, file: string | null): string | null {
  if (file === null || !isInFolder(resolve(dir, file), git.root)) return null;
  const path = relativePath(git.root, resolve(dir, file));
  const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
  return folders.some((folder) => existsSync(join(git.root, folder, '.git'))) ? null : path;
}

/** Writes a commit's files at these paths under `root`. */
async function checkOut(git: Git, commit: string, paths: string[], root: string): Promise<void> {
  await inScratchIndex(async (env) => {
    await git.run(['read-tree', commit], { env });
    const input = await git.bytes(['ls-files', '-z', '--', ...paths], { env });
    await git.run(['checkout-index', '--force', `--prefix=${root}/`, '-z', '--stdin'], { env, input });
  });
}

const projectIn = (root: string, { git, dir }: PlanFiles): string => join(root, relativePath(git.root, dir));

/** The plan and the progress file as a commit or a tree has them. */
export function readCommitted(
  files: PlanFiles,
  commit: string | null,
): Promise<{ plan: string | null; progress: string | null }> {
  const [plan, progress] = [pathInGit(files, files.taskFile), pathInGit(files, files.progressFile)];
  const paths = [plan, progress].filter((path) => path !== null);
  return inScratchDir(async (root) => {
    if (commit && paths.length > 0) await checkOut(files.git, commit, paths, root);
    return {
      plan: plan && readTaskText(projectIn(root, files), files.taskFile, files.dir),
      progress: progress && readText(join(root, progress)),
    };
  });
}

/** Stages what `fill` leaves at `paths` in an empty folder. It is given that folder's top and the project in it. */
export function stageFilled(
  files: PlanFiles,
  paths: string[],
  env: NodeJS.ProcessEnv,
  fill: (root: string, dir: string) => void | Promise<void>,
): Promise<void> {
  return inScratchDir(async (root) => {
    await fill(root, projectIn(root, files));
    const present = paths.filter((path) => statEntry(join(root, path)));
    const args = ['-c', 'core.sparseCheckout=false', 'add', '--all', '--force', '--', ...present];
    if (present.length > 0) await files.git.run(args, { env: { ...env, GIT_WORK_TREE: root } });
  });
}

/** `tree` with another plan or progress file. Null leaves one as it is. */
export function treeWithTexts(
  files: PlanFiles,
  tree: string,
  { plan, progress }: { plan: string | null; progress: string | null },
): Promise<string> {
  const { git, taskFile, progressFile } = files;
  const planPath = plan === null ? null : pathInGit(files, taskFile);
  const progressPath = progress === null ? null : pathInGit(files, progressFile);
  const paths = [planPath, progressPath].filter((path) => path !== null);
  if (paths.length === 0) return Promise.resolve(tree);
  return buildTree(git, tree, (env) =>
    stageFilled(files, paths, env, async (root, dir) => {
      await checkOut(git, tree, paths, root);
      if (planPath) writeTaskText(dir, taskFile, plan);
      if (progressPath) writeUserText(join(root, progressPath), progress ?? '');
    }),
  );
}
