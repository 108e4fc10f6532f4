export interface Task {
  /** Unique in its plan: the file's own id where it has one, else derived from the title. */
  id: string;
  /** Whether `id` is written in the file. */
  hasOwnId: boolean;
  /** One line of plain text, without the id and status marks. */
  title: string;
  /** The rest of what the file says about the task: description, criteria, steps, notes. */
  details: string;
  /** 1-based. */
  line: number;
  done: boolean;
  /** Why the loop must not pick this open task itself. An optional task does not block completion either. */
  hold: 'blocked' | 'manual' | 'optional' | null;
  /** Ids of tasks that must be done first. */
  dependsOn: string[];
  /** The heading or phase it stands under; empty when there is none. */
  section: string;
  /** SpecKit's `[P]`. */
  parallel: boolean;
  /** The task is to write tests that fail until a later task is done. */
  testsFirst: boolean;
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

export interface TaskFormat {
  name: string;
  claims(file: string, text: string): boolean;
  /** Throws a RalphError naming file and line when the text is not readable at all. */
  parse(file: string, text: string): Plan;
  /** Marks one task done or open and changes no other byte. */
  mark(file: string, text: string, id: string, done: boolean): string;
  /** One sentence that tells an agent how to mark a task done in this file. */
  howToMark(file: string, text: string, id: string): string;
}
