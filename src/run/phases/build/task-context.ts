// Puts the specs, files and earlier diffs that a task needs into its prompt, so that the agent need not search for
// them.
import { basename, dirname, join, posix, resolve } from 'node:path';
import { isBeyondLink, isRegularFile } from '../../../host/entries.js';
import { readSlice, sizeOf } from '../../../host/files.js';
import { isInFolder, relativePath } from '../../../host/paths.js';
import type { Task } from '../../../tasks/types.js';
import { fenced, specsPointer, type Section } from '../../agent/prompt-text.js';
import { changesIn } from '../../agent/work-diff.js';
import { listSpecs } from '../../plan/project-files.js';
import { TITLE_CHARS } from '../../plan/built-in-tasks.js';
import { landedAttempts } from '../../plan/task-history.js';
import { taskName, tasksByKey } from '../../plan/tracking.js';
import type { PhaseContext } from '../../store/phase-state.js';
import { whyJunk } from '../../workspace/junk.js';
import type { WorkDir } from '../../workspace/work-dir.js';
import { historyOf } from './blocked-tasks.js';

const SPEC_BYTES = 12_000;
const MOST_SPECS = 2;
const FILE_BYTES = 16_000;
const ALL_FILES_BYTES = 40_000;
const READ_CHARS = 8000;
const MOST_NAMES = 30;
const MOST_DEPENDENCIES = 4;
const DEPENDENCY_CHARS = 5000;
const WORD = /[\w@./[\]-]*\w/g;
const FILE_NAME = /\.[a-z]\w*$|\wfile$/i;

/** The specs that the task names; else the one beside its task file, or the only one there is. */
function specsOf({ run, location, state }: PhaseContext, task: Task): string[] {
  const settings = run.settings();
  const isSpec = (path: string): boolean => path !== state.taskFile && isRegularFile(resolve(location.dir, path));
  const all = listSpecs(location.dir, settings)
    .map((name) => join(settings['specs-dir'], name))
    .filter(isSpec);
  const named = all.filter((path) => `${task.title} ${task.section} ${task.details}`.includes(basename(path)));
  const beside = [join(dirname(state.taskFile ?? ''), 'spec.md')].filter(isSpec);
  return ([named, beside, all.length === 1 ? all : []].find((paths) => paths.length > 0) ?? []).slice(0, MOST_SPECS);
}

/** The task's own specs, and where to find the rest. */
export function specSections(context: PhaseContext, task: Task | null | undefined): Section[] {
  const { run, location } = context;
  const texts = (task ? specsOf(context, task) : []).map((path) => {
    const text = readSlice(resolve(location.dir, path), 0, SPEC_BYTES);
    return `${Buffer.byteLength(text) < SPEC_BYTES ? path : `The start of ${path}`}:\n\n${fenced(text.trim())}`;
  });
  return [
    ['Specs', specsPointer(location.dir, run.settings(), texts.length > 0)],
    ["This task's spec", texts.join('\n\n')],
  ];
}

/** By their paths from the project. With git only tracked files count, and the end of a path will do for one of them. */
async function filesNamedBy({ git, dir }: WorkDir, { title, details }: Task): Promise<string[]> {
  const words = `${title}\n${details.slice(0, READ_CHARS)}`.match(WORD) ?? [];
  const names = [...new Set(words.filter((word) => FILE_NAME.test(word)).map((word) => posix.normalize(word)))].slice(
    0,
    MOST_NAMES,
  );
  if (!git || names.length === 0) return names;
  const tracked = await git.list(['-C', dir, 'ls-files', '-z']);
  return names.flatMap((name) => {
    const endingSo = tracked.filter((path) => path.endsWith(`/${name}`));
    return tracked.includes(name) ? name : endingSo.length === 1 ? endingSo : [];
  });
}

/** Whole files only, since a part of one would be read again anyway. `shown` are in the prompt already. */
async function namedFiles(workDir: WorkDir, task: Task, shown: string[]): Promise<string> {
  const { dir, root, roles } = workDir;
  const parts: string[] = [];
  let room = ALL_FILES_BYTES;
  for (const name of new Set(await filesNamedBy(workDir, task))) {
    const full = resolve(dir, name);
    const path = relativePath(root, full);
    const isOwn = isInFolder(full, dir) && isRegularFile(full) && !isBeyondLink(root, path);
    if (!isOwn || shown.includes(name) || roles.isManaged(path) || whyJunk(root, path)) continue;
    const text = sizeOf(full) <= Math.min(FILE_BYTES, room) ? readSlice(full, 0, FILE_BYTES) : '';
    if (text.trim() === '' || text.includes('\0')) continue;
    room -= Buffer.byteLength(text);
    parts.push(`${name}:\n\n${fenced(text.trimEnd())}`);
  }
  return parts.length > 0 ? ['These are whole, and as they stand now.', ...parts].join('\n\n') : '';
}

/** The last few that it depends on, which are the nearest. */
async function dependenciesWork(context: PhaseContext, workDir: WorkDir, task: Task): Promise<string> {
  const { run, state } = context;
  const needed = [...tasksByKey(state.taskFile, state.tasks)].filter(([, { id }]) => task.dependsOn.includes(id));
  const parts: string[] = [];
  for (const [key, other] of needed.slice(-MOST_DEPENDENCIES)) {
    const earlier = landedAttempts(historyOf(context, key, run.safe(other.title, TITLE_CHARS)));
    const commits = [
      ...earlier.flatMap((attempt) => attempt.commits ?? attempt.commit ?? []),
      ...(state.commits[key] ?? []),
    ];
    const diff = await changesIn(workDir, commits, DEPENDENCY_CHARS);
    if (diff) parts.push(`${taskName(other)}\n\n${diff}`);
  }
  return parts.join('\n\n');
}

/** `inDiff` are files of which the prompt has every line. */
export async function taskContextOf(
  context: PhaseContext,
  workDir: WorkDir,
  task: Task | null | undefined,
  inDiff: string[] = [],
): Promise<Section[]> {
  if (!task) return [];
  return [
    ['What the tasks that this one depends on changed', await dependenciesWork(context, workDir, task)],
    ['Files that the task names', await namedFiles(workDir, task, [...specsOf(context, task), ...inDiff])],
  ];
}
