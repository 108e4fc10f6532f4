// Checks the agent's edits of the task file: it must stay readable, and the agent may not drop or reword tasks to
// finish them.
import { shortHash } from '../../host/home.js';
import { listSome } from '../../loop/format.js';
import type { Task } from '../../tasks/types.js';
import type { TrackedTasks } from '../store/phase-state.js';
import { marked, newlyDone, planOf, tasksByKey, track } from './tracking.js';

export interface EditVerdict {
  /** The file as it should stand. */
  tasks: TrackedTasks;
  /** Why the agent's version was not kept. */
  fault: string | null;
  /** What was kept or put back, and a person should look at. */
  flags: string[];
}

const STATUS_WORDS = /^(x|todo|done|complete[d]?|finished|pending|open|status|in|progress|true|false)$/;

const titles = (tasks: Task[]): string => listSome(tasks.map(({ title }) => `"${title}"`));

const wordsOf = (text: string): string[] =>
  (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !STATUS_WORDS.test(word));

/** Notes may be added under a task. Whatever it said before, it must still say. */
function keepsDetails(was: Task, now: Task): boolean {
  const words = wordsOf(was.details);
  const found = wordsOf(now.details).reduce((count, word) => count + Number(words[count] === word), 0);
  return found === words.length && was.verify.every((command) => now.verify.includes(command));
}

/** A hash of what a task asks for, which ticks and a change of layout leave as it is. */
export const askedBy = ({ title, details, verify }: Task): string =>
  shortHash([...wordsOf(`${title} ${details}`), ...verify].join(' '), 16);

export const isReworded = (was: Task, now: Task): boolean =>
  wordsOf(was.title).join() !== wordsOf(now.title).join() || !keepsDetails(was, now);

function faultIn(file: string, before: TrackedTasks, after: TrackedTasks): string | null {
  const [old, plan] = [planOf(file, before.text), planOf(file, after.text)];
  if (plan.reading === 'empty') return 'it was emptied';
  if (old.reading === 'tasks' && plan.reading !== 'tasks' && !plan.finished)
    return `its tasks could no longer be told apart. ${plan.problems[0] ?? ''}`.trim();
  const now = tasksByKey(file, after);
  const open = (test: (was: Task, current: Task | undefined) => boolean): Task[] =>
    [...tasksByKey(file, before)].flatMap(([key, was]) => (!was.done && test(was, now.get(key)) ? was : []));
  const lost = open((was, task) => was.hold !== 'optional' && (!task || (task.hold === 'optional' && !task.done)));
  if (lost.length > 0) return `open tasks vanished or were made optional: ${titles(lost)}`;
  const unheld = open((was, task) => was.hold === 'manual' && task?.done === false && task.hold !== 'manual');
  return unheld.length > 0 ? `tasks for a person lost that mark: ${titles(unheld)}` : null;
}

/** `after` with the task's own line as it was. Where more than that line differs, the whole old text. */
function withTaskRestored(
  file: string,
  before: TrackedTasks,
  after: TrackedTasks,
  key: string,
  tag: string,
): TrackedTasks {
  const [was, now] = [before, after].map((tracked) => tasksByKey(file, tracked).get(key));
  const line = was && before.text?.split('\n')[was.line - 1];
  if (!was || !now || line === undefined || after.text === null || /\.json\w?$/.test(file)) return before;
  const fixed = track(
    file,
    after,
    after.text
      .split('\n')
      .with(now.line - 1, line)
      .join('\n'),
    tag,
  );
  const task = tasksByKey(file, fixed).get(key);
  return task && !isReworded(was, task) ? fixed : before;
}

/** Judges a new text for the task `key`. Where it breaks a rule the old text stands, with that task's tick if it was made. */
export function judgeEdit(
  file: string,
  before: TrackedTasks,
  text: string | null,
  key: string,
  tag: string,
): EditVerdict {
  if (text === before.text) return { tasks: before, fault: null, flags: [] };
  if (text === null) return { tasks: before, fault: 'it was deleted', flags: [] };
  const after = track(file, before, text, tag);
  const [was, now] = [tasksByKey(file, before), tasksByKey(file, after)];
  // Marking it again brings the rest of the task, such as a story's steps, into line with the agent's tick.
  const withTick = (tasks: TrackedTasks): TrackedTasks =>
    marked(file, tasks, now.get(key)?.done ? [key] : [], true, tag);
  const fault = faultIn(file, before, after);
  if (fault) return { tasks: withTick(before), fault, flags: [] };
  if (planOf(file, before.text).reading !== 'tasks') return { tasks: after, fault: null, flags: [] };

  const reworded = [...was].filter(([each, task]) => {
    const current = now.get(each);
    return !task.done && current && isReworded(task, current);
  });
  const ownReworded = reworded.some(([each]) => each === key);
  const restored = ownReworded ? withTaskRestored(file, before, after, key, tag) : after;
  const others = [...newlyDone(file, before, restored)].filter(([each]) => each !== key && was.has(each));
  const tasks = withTick(marked(file, restored, [...new Map(others).keys()], false, tag));
  // A parent is done when its last child is, and cannot be opened again.
  const stillDone = newlyDone(file, before, tasks);
  const takenBack = others.flatMap(([each, task]) => (stillDone.has(each) ? [] : task));
  const changed = restored === before ? [] : reworded.flatMap(([each, task]) => (each === key ? [] : task));
  const flags = [
    ownReworded && "The task's text was changed during its call, and is put back.",
    changed.length > 0 && `The text of open tasks was changed: ${titles(changed)}.`,
    takenBack.length > 0 && `Ticks on other tasks were taken back: ${titles(takenBack)}.`,
  ];
  return { tasks, fault: null, flags: flags.filter((flag) => flag !== false) };
}

/** `after` without the tick of task `key`. A free-form plan has no ticks that we could find, so all its edits go. */
export function unticked(
  file: string,
  before: TrackedTasks,
  after: TrackedTasks,
  key: string,
  tag: string,
): TrackedTasks {
  if (planOf(file, before.text).reading !== 'tasks') return before;
  if (!newlyDone(file, before, after).has(key)) return after;
  if (marked(file, before, [key], true, tag).text === after.text) return before;
  const result = marked(file, after, [key], false, tag);
  return planOf(file, result.text).reading === 'tasks' && !newlyDone(file, before, result).has(key) ? result : before;
}
