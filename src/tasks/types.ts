import type { ProjectFiles } from './project-files.js';

export interface Task {
  /** Unique in its plan: the file's own id where it has one, else derived from the title. */
  id: string;
  /** Whether `id` is written in the file. */
  hasOwnId: boolean;
  /** One line of plain text, without the id and status marks. */
  title: string;
  /** The rest of what the file says about the task: description, criteria, steps, notes. */
  details: string;
  /** The file that it stands in, where the task source is a folder. */
  file?: string;
  /** 1-based. */
  line: number;
  done: boolean;
  /** Why the loop must not pick this open task itself. An optional task does not block completion either. */
  hold: 'blocked' | 'manual' | 'optional' | null;
  /** Ids of tasks that must be done first. */
  dependsOn: string[];
  /** The id of the task that it is nested in. */
  parent?: string;
  /** Ids of the tasks that are nested in it at any depth, where it is only their heading. */
  subtasks?: string[];
  /** The heading or phase it stands under; empty when there is none. */
  section: string;
  /** SpecKit's `[P]`. */
  parallel: boolean;
  /** The task is only to write tests, which fail until a later task is done. */
  testsFirst: boolean;
  /** The task's own check: shell commands that all exit with 0 once it is done. */
  verify: string[];
  /** Lower goes first, where the plan gives priorities. */
  priority?: number;
  /** The model that the plan asks for. */
  model: string | null;
}

export interface Plan {
  format: string;
  /**
   * `tasks`: a reading we are sure of, with at least one task. `free-form`: real content, but no such reading.
   * `empty`: blank or a placeholder, which means "not planned yet".
   */
  reading: 'tasks' | 'free-form' | 'empty';
  /** In the order they should be taken; empty unless `reading` is `tasks`. */
  tasks: Task[];
  /** Cycles, unknown dependencies and other oddities, each as `file:line: message`. */
  problems: string[];
  /** What decides which tasks may run together. When absent: `dependencies` if any task has one, else `sections`. */
  schedule?: 'sections' | 'dependencies' | 'parallel-marks';
  /**
   * Set when every task is done but something else in the file looks like open work, which makes the plan `free-form`.
   * These tasks have not vanished, and can still be marked.
   */
  finished?: Task[];
}

export type NewTask = Pick<Task, 'title' | 'details'>;

export interface TaskFormat {
  /** The text with open tasks added at its end. */
  add?(file: string, text: string, tasks: NewTask[], heading: string): string;
  name: string;
  /** Its task files in a project. They count only where none of the usual names exists. */
  find?: (project: ProjectFiles) => string[];
  claims(file: string, text: string): boolean;
  /** Whether it would read a folder of Markdown files at this path, as one bundle. */
  mayBeFolder?: (file: string) => boolean;
  /** What it must know from the files beside a task file. The three functions below are given it. */
  settingOf?: (file: string, project: ProjectFiles) => string | undefined;
  /** Throws a RalphError naming file and line when the text is not readable at all. */
  parse(file: string, text: string, setting?: string): Plan;
  /** Marks one task done or open and changes no other byte. */
  mark(file: string, text: string, id: string, done: boolean, setting?: string): string;
  /** One sentence that tells an agent how to mark a task done in this file. */
  howToMark(file: string, text: string, id: string, setting?: string): string;
}
