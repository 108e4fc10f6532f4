// Finds the loop's files in a project folder.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { listNames, readUserText, withoutBom } from '../host/files.js';
import { RalphError } from '../loop/errors.js';
import type { Settings } from '../settings/table.js';
import { discoverChecks } from '../tasks/checks.js';
import { taskFileCandidates } from '../tasks/discover.js';
import { MAX_TASK_FILE_BYTES } from '../tasks/registry.js';

export const DEFAULT_TASK_FILE = 'IMPLEMENTATION_PLAN.md';
export const INTERVIEW_FILE = 'SPECS_INTERVIEW.md';

/** The path that git knows a file by: relative to `dir`, with links followed. */
function inProject(dir: string, path: string): string {
  const full = resolve(dir, path);
  return relative(dir, existsSync(full) ? realpathSync(full) : full);
}

/** The task file that was named, whether or not it exists, else the only one there is. */
export function findTaskFile(dir: string, settings: Settings, branch: string | null): string | null {
  if (settings['task-file']) return inProject(dir, settings['task-file']);
  const specsDir = settings['specs-dir'];
  const exists = (path: string): boolean => existsSync(resolve(dir, path));
  const specFolders = listNames(resolve(dir, specsDir)).filter((name) => exists(join(specsDir, name, 'tasks.md')));
  const feature = settings.branch && specFolders.includes(settings.branch) ? settings.branch : branch;
  const found = taskFileCandidates({ branch: feature, specsDir, specFolders, exists }).map((path) =>
    inProject(dir, path),
  );
  const [first = null, ...others] = new Set(found);
  if (others.length === 0) return first;
  throw new RalphError(`Several files could be the task file: ${found.join(', ')}. Name one with --task-file.`);
}

export function readTaskText(dir: string, file: string | null): string | null {
  return file === null ? null : readUserText(resolve(dir, file), MAX_TASK_FILE_BYTES);
}

export function findProgressFile(dir: string, settings: Settings, taskFile: string | null): string {
  const beside = taskFile && !taskFile.startsWith('..') ? dirname(taskFile) : '.';
  const usual = [beside, '.', 'ralph'].flatMap((folder) => [join(folder, 'progress.txt'), join(folder, 'PROGRESS.md')]);
  const existing = usual.find((path) => existsSync(resolve(dir, path)));
  return inProject(dir, settings['progress-file'] ?? existing ?? 'progress.txt');
}

export function findChecks(dir: string, settings: Settings): { commands: string[]; source: string | null } {
  const given = settings.validate.filter((command) => command.trim() !== '');
  if (given.length > 0) return { commands: [...new Set(given)], source: 'the validate setting' };
  return discoverChecks((path) => {
    const text = readUserText(resolve(dir, path));
    return text && withoutBom(text);
  });
}

/** The specs, relative to the specs folder. Its index does not count as one. */
export function listSpecs(dir: string, settings: Settings): string[] {
  const names = listNames(resolve(dir, settings['specs-dir']));
  return names.filter((name) => !name.startsWith('.') && name !== settings['specs-index-file']);
}

export function logFileOf(settings: Settings): string | null {
  if (settings['no-log']) return null;
  return settings['log-file'] ?? (settings['no-log'] === false && !settings['log-dir'] ? 'ralph.log' : null);
}

export const PLAN_FIRST = 'Write one with `ralph-client start plan`, or name one with --task-file.';

/** What to do where there is no task file. The usual cause is a shell in a subfolder of the project. */
export function noTaskFileRemedy(dir: string, settings: Settings): string {
  const specsDir = settings['specs-dir'];
  for (let above = dir; !existsSync(join(above, '.git')) && dirname(above) !== above;) {
    above = dirname(above);
    const exists = (path: string): boolean => existsSync(resolve(above, path));
    const [file] = taskFileCandidates({ branch: null, specsDir, specFolders: [], exists });
    if (file)
      return `There is ${file} in ${above}: run the command there. For a plan of this folder alone, run \`ralph-client start plan\`.`;
  }
  return PLAN_FIRST;
}
