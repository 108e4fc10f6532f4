// Finds the tasks that this run must skip, from earlier runs and from what a person has decided since.
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { statEntry } from '../../../host/entries.js';
import { unlessMissing } from '../../../host/files.js';
import { shellWord } from '../../../loop/shell-words.js';
import { readRunHistory, type SetAside, type RunSummary } from '../../plan/run-history.js';
import { AUDIT, FREE_KEY, REPAIR, TITLE_CHARS } from '../../plan/built-in-tasks.js';
import { unreleasedSetAside, isReleased, taskHistory, type TaskHistory } from '../../plan/task-history.js';
import { tasksByKey } from '../../plan/tracking.js';
import { hasNamesake, isAbout, fingerprintAt } from '../../plan/task-fingerprint.js';
import { listDecisions } from '../../store/decisions.js';
import type { PhaseContext } from '../../store/phase-state.js';
import type { Run } from '../../store/run.js';
import { readSetAsideNotes } from '../../store/set-aside-notes.js';

/** Earlier runs do not change while one runs, and every step asks about them. */
const earlier = new Map<string, { run: string; runs: RunSummary[] }>();

function earlierRuns({ ref: { loop, run } }: Run): RunSummary[] {
  const known = earlier.get(loop);
  if (known?.run === run) return known.runs;
  const runs = readRunHistory(loop).filter((each) => each.run !== run);
  earlier.set(loop, { run, runs });
  return runs;
}

/** The work of a free prompt, or of a plan with no list of tasks. */
export const freeTitle = ({ run, state }: PhaseContext): string =>
  run.safe(state.taskFile ? `Work on ${state.taskFile}` : `Follow the ${run.promptName} prompt`, TITLE_CHARS);

/** By key, the title of each open task and of the work that no task describes. */
export function openTitles(context: PhaseContext): [key: string, title: string][] {
  const { run, state } = context;
  const open = [...tasksByKey(state.taskFile, state.tasks)].filter(([, { done }]) => !done);
  return [
    ...open.map(([key, { title }]): [string, string] => [key, run.safe(title, TITLE_CHARS)]),
    [REPAIR.key, REPAIR.title],
    [AUDIT.key, AUDIT.title],
    [FREE_KEY, freeTitle(context)],
  ];
}

/** A task's attempts in earlier runs, and all that a person has decided about it. */
export function historyOf({ run, state }: PhaseContext, key: string, title: string): TaskHistory {
  const tasks = tasksByKey(state.taskFile, state.tasks);
  const task = tasks.get(key);
  const name = { id: task?.hasOwnId ? task.id : null, title };
  const matches = isAbout(name, task !== undefined && hasNamesake(task, [...tasks.values()]));
  return taskHistory(earlierRuns(run), listDecisions(run.ref.loop), matches);
}

/** By key, the open tasks that an earlier run set aside, and that nobody has answered, retried or reworded. */
export function setAsideEarlier(context: PhaseContext): Map<string, SetAside> {
  const titles = new Set(earlierRuns(context.run).flatMap(({ deadEnds }) => deadEnds.map(({ task }) => task.title)));
  if (titles.size === 0 || context.run.phase !== 'build') return new Map();
  const entries = openTitles(context).flatMap(([key, title]) => {
    const setAside =
      titles.has(title) && unreleasedSetAside(historyOf(context, key, title), fingerprintAt(context.state, key));
    return setAside ? [[key, setAside] as const] : [];
  });
  return new Map(entries);
}

/** Under `--skip-held`, an audit that found no gap stands until the branch, the plan or a spec changes. */
export function auditStands({ run, state }: PhaseContext): boolean {
  const settings = run.settings();
  const last = settings['skip-held'] && earlierRuns(run).findLast(({ audited }) => audited);
  if (!last || last.audited !== fingerprintAt(state, AUDIT.key)) return false;
  const specs = resolve(run.record.dir, settings['specs-dir']);
  const names = unlessMissing(() => readdirSync(specs, { recursive: true, encoding: 'utf8' })) ?? [];
  return names.every((name) => (statEntry(join(specs, name))?.mtimeMs ?? 0) < (last.endedAtMs ?? 0));
}

export interface Blocker {
  why: string;
  isSetAside: boolean;
  /** Set for a task that this run set aside for a person's word. */
  asked?: { seq: number; question: string };
}

/** By key, the tasks that this run must leave alone. */
export function blockedTasksOf(context: PhaseContext): Map<string, Blocker> {
  const { run, state } = context;
  const blockers = new Map<string, Blocker>();
  if (run.settings()['skip-held']) {
    for (const [key, { why }] of setAsideEarlier(context))
      blockers.set(key, { why: `set aside earlier: ${why}`, isSetAside: true });
  }
  for (const [key, branch] of Object.entries(state.doneElsewhere))
    blockers.set(key, {
      why: `done on ${branch}; take it with \`ralph-client land ${shellWord(branch)}\``,
      isSetAside: false,
    });
  const notes = Object.keys(state.setAside).length > 0 ? readSetAsideNotes(run.ref) : {};
  const tasks = tasksByKey(state.taskFile, state.tasks);
  for (const [key, { title, why }] of Object.entries(state.setAside)) {
    const note = notes[key];
    const fingerprint = tasks.has(key) ? fingerprintAt(state, key) : null;
    if (note && isReleased(note, historyOf(context, key, title).decisions, fingerprint)) continue;
    blockers.set(key, {
      why,
      isSetAside: true,
      ...(note?.question && { asked: { seq: note.seq, question: note.question } }),
    });
  }
  return blockers;
}
