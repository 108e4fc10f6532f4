import type { Board, TaskRef } from '../../../loop/facts.js';
import { commandLabel, plural } from '../../../loop/format.js';
import { survey } from '../../../tasks/select.js';
import { planOf } from '../../gate/tracking.js';
import type { Memory } from '../../store/memory.js';
import { EMPTY_BOARD } from '../common.js';
import type { Scene } from '../types.js';

/** Stand-ins for work that no task describes. */
export const REPAIR: TaskRef = { key: 'repair', title: 'Make the failing checks pass' };
export const FREE_KEY = 'free';

/** More than the most lanes there can be. */
const MOST_READY = 20;
const MOST_HELD = 9;
export const TITLE_CHARS = 120;

export const failingChecks = ({ checks }: Memory): string[] =>
  checks.flatMap(({ command, passing }) => (passing ? [] : command));

export function buildBoard({ run, site, memory }: Scene): Board {
  const { taskFile, tasks, setAside, feedback } = memory;
  const plan = planOf(taskFile, tasks.text);
  const listed = plan.reading === 'tasks';
  const keyOf = (id: string): string => tasks.keys[id] ?? id;
  const reasons = plan.tasks.flatMap(({ id }) => {
    const why = setAside[keyOf(id)]?.why;
    return why === undefined ? [] : [[id, why] as const];
  });
  const parallel = listed && site.repo !== null && run.limits().parallel > 1;
  const standing = survey({ ...plan, tasks: plan.finished ?? plan.tasks }, { setAside: new Map(reasons), parallel });

  // A task that was begun goes first, because its work is in the tree.
  const begun = (id: string): number => Number(keyOf(id) in feedback);
  const ready = standing.ready
    .toSorted((a, b) => begun(b.id) - begun(a.id))
    .slice(0, MOST_READY)
    .map(({ id, title }) => ({ key: keyOf(id), title: run.safe(title, TITLE_CHARS) }));
  const held = standing.held
    .slice(0, MOST_HELD)
    .map(({ task, why }) => `${run.safe(task.title, TITLE_CHARS)} (${run.safe(why)})`);
  if (standing.held.length > MOST_HELD) held.push(`and ${standing.held.length - MOST_HELD} more`);

  if (!listed && !memory.finished) {
    const title = run.safe(taskFile ? `Work on ${taskFile}` : `Follow the ${run.promptName} prompt`, TITLE_CHARS);
    const aside = setAside[FREE_KEY];
    if (aside) held.push(`${title} (${aside.why})`);
    else ready.push({ key: FREE_KEY, title });
  }
  const failing = failingChecks(memory).map((command) => run.safe(commandLabel(command)));
  const repairs = ready.length + held.length === 0 && failing.length > 0 && !setAside[REPAIR.key];

  const { total, done, open, blocked } = standing;
  const optional = open > 0 ? ` (${open} optional left)` : '';
  const work = listed ? `${done} of ${plural(total, 'task')} done${optional}` : 'The agent says the work is done';
  const proof =
    memory.checks.length > 0 ? ', and the checks pass.' : '. No checks are known, so the work is unverified.';
  return {
    ...EMPTY_BOARD,
    tasks: { total, done, open, blocked },
    ready: repairs ? [REPAIR] : ready,
    concurrent: parallel && !repairs,
    held,
    failing,
    achieved: work + proof,
  };
}
