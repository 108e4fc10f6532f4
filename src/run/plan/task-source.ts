// Where a project's tasks are kept. The rest of the runner sees them as one text, read and written only here.
import { existsSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { removeWithEmptyParents } from '../../host/entries.js';
import { listNames, readText, readUserText, unlessMissing } from '../../host/files.js';
import { copyEntry, writeUserText } from '../../host/put-files.js';
import { relativePath } from '../../host/paths.js';
import { RalphError } from '../../loop/errors.js';
import type { Settings } from '../../settings/table.js';
import { packFolder, type Part, splitSetting, unpackFolder } from '../../tasks/bundle.js';
import { taskFileCandidates } from '../../tasks/discover.js';
import { type ProjectFiles, stringIn } from '../../tasks/project-files.js';
import { addSetting, findOtherTaskFiles, MAX_TASK_FILE_BYTES, mayBeTaskFolder } from '../../tasks/registry.js';
import type { Run } from '../store/run.js';
import { filesIn, inProject } from './project-files.js';

export const DEFAULT_TASK_FILE = 'IMPLEMENTATION_PLAN.md';

/** Thrown where no task file is named and there are several. A terminal can offer them as a choice. */
export class SeveralTaskFiles extends RalphError {
  constructor(readonly candidates: string[]) {
    super(`Several files could be the task file: ${candidates.join(', ')}. Name one with --task-file.`);
  }
}

/** Where to look for a task file. */
export interface PlanSearch {
  dir: string;
  settings: Settings;
  env: NodeJS.ProcessEnv;
  branch: string | null;
}

/** SpecKit's variable, then its file. A `--branch` that names a feature comes before the file. */
function activeFeature({ dir, settings, env }: PlanSearch, project: ProjectFiles): string | undefined {
  const inside = (path: string | undefined): string | undefined => {
    const folder = path && inProject(dir, path.replaceAll('\\', '/')).replaceAll('\\', '/');
    return folder && !folder.startsWith('..') ? folder : undefined;
  };
  const byBranch = settings.branch && join(settings['specs-dir'], settings.branch);
  const others = [byBranch, stringIn(project, '.specify/feature.json', 'feature_directory')].map(inside);
  return inside(env.SPECIFY_FEATURE_DIRECTORY) ?? others.find((folder) => folder && project.exists(folder));
}

function candidatesIn(search: PlanSearch, ofOtherTools: boolean): string[] {
  const { dir, settings, branch } = search;
  const project = filesIn(dir, MAX_TASK_FILE_BYTES);
  const specsDir = settings['specs-dir'];
  const found = taskFileCandidates({
    branch,
    specsDir,
    specFolders: project.list(specsDir),
    feature: activeFeature(search, project),
    folders: project.list('.'),
    findOthers: () => (ofOtherTools ? findOtherTaskFiles(project) : []),
    exists: project.exists,
  });
  return [...new Set(found.map((path) => inProject(dir, path)))];
}

function onlyOne(candidates: string[]): string | null {
  if (candidates.length > 1) throw new SeveralTaskFiles(candidates);
  return candidates[0] ?? null;
}

const isFolder = (path: string): boolean => unlessMissing(() => statSync(path).isDirectory()) === true;

/** A board of Backlog.md may be named by its own folder. */
export function namedTaskFile(dir: string, given: string): string {
  return isFolder(resolve(dir, given, 'tasks')) && !mayBeTaskFolder(given) ? join(given, 'tasks') : given;
}

function findAmong(search: PlanSearch, ofOtherTools: boolean): string | null {
  const { dir, settings } = search;
  if (settings['task-file']) return inProject(dir, namedTaskFile(dir, settings['task-file']));
  return onlyOne(candidatesIn(search, ofOtherTools));
}

/** The task file that was named, whether or not it exists, else the only one there is. */
export const findTaskFile = (search: PlanSearch): string | null => findAmong(search, true);

/** As `findTaskFile`, without the files of other tools: having a TODO.md does not make a project planned. */
export const findUsualTaskFile = (search: PlanSearch): string | null => findAmong(search, false);

/** The task file of a run, in the user's folder. A run that writes its own plan takes no other tool's. */
export function taskFileOf(run: Run, branch: string | null, dir = run.record.dir): string | null {
  const writesPlan = run.record.phases.some((phase) => phase === 'plan' || phase === 'specs');
  return findAmong({ dir, settings: run.settings(), env: run.env, branch }, !writesPlan);
}

function taskFileNames(folder: string): string[] {
  const isFile = (name: string): boolean => unlessMissing(() => statSync(join(folder, name)).isFile()) === true;
  return listNames(folder).filter((name) => /^[^.].*\.md$/i.test(name) && isFile(name));
}

function readFolder(folder: string): string {
  const read = (name: string): Part => ({ name, text: readUserText(join(folder, name), MAX_TASK_FILE_BYTES) ?? '' });
  return packFolder(taskFileNames(folder).map(read));
}

function writeFolder(folder: string, parts: Part[]): void {
  const gone = new Set(taskFileNames(folder));
  const changed = parts.filter(({ name, text }) => !gone.delete(name) || readText(join(folder, name)) !== text);
  // Removing comes first: where letter case does not matter, a renamed file is both gone and changed.
  for (const name of gone) rmSync(join(folder, name), { force: true });
  for (const { name, text } of changed) writeUserText(join(folder, basename(name)), text);
}

/**
 * The user's own folder, for a folder in one of the runner's worktrees. Settings such as Task Master's current tag are
 * often not committed, and a worktree must read the plan as the user's checkout does.
 */
function usersFolder(dir: string): string {
  let root = dir;
  while (!existsSync(join(root, '.git')) && dirname(root) !== root) root = dirname(root);
  if (!/[\\/](?:worktree|lanes[\\/]\d+)$/.test(root) || !statSync(join(root, '.git')).isFile()) return dir;
  const checkout = /^gitdir: (.*)[\\/]\.git[\\/]worktrees[\\/]/.exec(readText(join(root, '.git')) ?? '')?.[1];
  return checkout === undefined ? dir : resolve(root, checkout, relativePath(root, dir));
}

/** `settingsDir` is the project whose settings say how to read it, where `dir` holds only a copy of the task file. */
export function readTaskText(dir: string, file: string | null, settingsDir = dir): string | null {
  if (file === null) return null;
  const path = resolve(dir, file);
  const text = mayBeTaskFolder(file) && isFolder(path) ? readFolder(path) : readUserText(path, MAX_TASK_FILE_BYTES);
  return text === null ? null : addSetting(file, text, filesIn(usersFolder(settingsDir), MAX_TASK_FILE_BYTES));
}

export function writeTaskText(dir: string, file: string | null, source: string | null): void {
  if (file === null || source === null) return;
  const { text } = splitSetting(source);
  const parts = mayBeTaskFolder(file) ? unpackFolder(text) : null;
  if (parts) writeFolder(resolve(dir, file), parts);
  else writeUserText(resolve(dir, file), text);
}

/** Doing it again changes nothing. */
export function movePlan(dir: string, from: string, to: string): void {
  if (!existsSync(resolve(dir, from))) return;
  copyEntry(resolve(dir, from), resolve(dir, to));
  removeWithEmptyParents(dir, from);
}

export const PLAN_FIRST = 'Write one with `ralph-client start plan`, or name one with --task-file.';

/** What to do where there is no task file. The usual cause is a shell in a subfolder of the project. */
export function noTaskFileRemedy(dir: string, settings: Settings): string {
  for (let above = dir; !existsSync(join(above, '.git')) && dirname(above) !== above;) {
    above = dirname(above);
    const [file] = candidatesIn({ dir: above, settings, env: {}, branch: null }, true);
    if (file)
      return `There is ${file} in ${above}: run the command there. For a plan of this folder alone, run \`ralph-client start plan\`.`;
  }
  return PLAN_FIRST;
}
