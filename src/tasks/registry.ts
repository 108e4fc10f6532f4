import { RalphError } from '../loop/errors.js';
import { splitSetting, unpackFolder, withSetting } from './bundle.js';
import { backlog } from './formats/backlog.js';
import { beads } from './formats/beads.js';
import { kiro } from './formats/kiro.js';
import { openspec } from './formats/openspec.js';
import { plan } from './formats/plan.js';
import { prd } from './formats/prd/index.js';
import { ralphy } from './formats/ralphy.js';
import { speckit } from './formats/speckit.js';
import { taskmaster } from './formats/taskmaster.js';
import type { ProjectFiles } from './project-files.js';
import type { NewTask, Plan, Task, TaskFormat } from './types.js';

/** The first format that claims a file reads it. */
const FORMATS: TaskFormat[] = [kiro, openspec, taskmaster, beads, backlog, ralphy, prd, speckit, plan];

const MAX_MEGABYTES = 16;
export const MAX_TASK_FILE_BYTES = MAX_MEGABYTES * 1024 * 1024;

/** Throws a RalphError naming file and line when the text is unreadable, of no known shape or too large. */
export function parsePlan(file: string, source: string): Plan {
  const { format, text, setting } = open(file, source);
  return format.parse(file, text, setting);
}

/** The text with one task marked done or open, and no other byte changed. */
export function markTask(file: string, source: string, id: string, done: boolean): string {
  const { format, text, setting } = open(file, source);
  return withSetting(format.mark(file, text, id, done, setting), setting);
}

/** One sentence that tells an agent how to mark the task done. */
export function howToMark(file: string, source: string, id: string): string {
  const { format, text, setting } = open(file, source);
  return format.howToMark(file, text, id, setting);
}

/**
 * The text with new tasks, and no other byte changed. Null where they would not read as work that the loop may take,
 * as a title that ends in "(optional)" does not.
 */
export function addTasks(file: string, source: string, tasks: NewTask[], heading: string): string | null {
  const { format, text, setting } = open(file, source);
  const added = withSetting(format.add?.(file, text, tasks, heading) ?? text, setting);
  const [before, after] = [parsePlan(file, source), parsePlan(file, added)];
  const countFree = (all: Task[]): number =>
    all.filter(({ done, hold, dependsOn, testsFirst }) => !done && !hold && !testsFirst && dependsOn.length === 0)
      .length;
  const isSound =
    after.tasks.length === before.tasks.length + tasks.length &&
    countFree(after.tasks) === countFree(before.tasks) + tasks.length &&
    after.problems.length <= before.problems.length;
  return isSound ? added : null;
}

/** The task files of other tools that a project has. */
export const findOtherTaskFiles = (project: ProjectFiles): string[] =>
  FORMATS.flatMap((format) => format.find?.(project) ?? []);

export const mayBeTaskFolder = (file: string): boolean => FORMATS.some((format) => format.mayBeFolder?.(file));

/** The text with what its format must know from the files beside it. */
export function addSetting(file: string, text: string, project: ProjectFiles): string {
  const format = FORMATS.find((each) => each.settingOf && each.claims(file, text));
  return withSetting(text, format?.settingOf?.(file, project));
}

function open(file: string, source: string): { format: TaskFormat; text: string; setting: string | undefined } {
  const { text, setting } = splitSetting(source);
  if (text.length > MAX_TASK_FILE_BYTES || Buffer.byteLength(text) > MAX_TASK_FILE_BYTES) {
    throw new RalphError(
      `${file}:1: a task file may be at most ${MAX_MEGABYTES} MB; move finished work to another file`,
    );
  }
  if (/\.toml$/i.test(file)) throw new RalphError(`${file}:1: TOML task files are not supported; use Markdown or JSON`);
  const parts = mayBeTaskFolder(file) ? unpackFolder(text) : null;
  if (!parts) refuseDamaged(file, text);
  for (const part of parts ?? []) refuseDamaged(`${file}/${part.name}`, part.text);
  return { format: FORMATS.find((format) => format.claims(file, text)) ?? plan, text, setting };
}

function refuseDamaged(file: string, text: string): void {
  if (text.includes('\0'))
    throw new RalphError(`${file}:1: this is not UTF-8 text (it may be UTF-16); save it as UTF-8`);
  const conflict = /^<{7} /m.exec(text);
  if (
    conflict &&
    /^>{7} /m.test(text) &&
    !/```\w*\s{1,2}$/.test(text.slice(Math.max(0, conflict.index - 20), conflict.index))
  ) {
    const line = text.slice(0, conflict.index).split('\n').length;
    throw new RalphError(`${file}:${line}: the file has an unresolved merge conflict; resolve it first`);
  }
}
