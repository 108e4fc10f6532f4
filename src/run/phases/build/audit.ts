// `--audit`: once the plan is done, another agent compares the specs with the code, and its gaps become tasks.
import { resolve } from 'node:path';
import { clip, listSome, oneLine, plural } from '../../../loop/format.js';
import { addTasks } from '../../../tasks/registry.js';
import type { NewTask, Task } from '../../../tasks/types.js';
import { describeFailure, wasInterrupted } from '../../agent/call-ending.js';
import { auditGaps } from '../../agent/claims.js';
import { bullets, fenced, specsPointer } from '../../agent/prompt-text.js';
import { changesSince } from '../../agent/work-diff.js';
import { progressTail } from '../../plan/progress.js';
import { AUDIT } from '../../plan/built-in-tasks.js';
import { writeTaskText } from '../../plan/task-source.js';
import { planOf, taskName, tasksOf } from '../../plan/tracking.js';
import type { PhaseContext } from '../../store/phase-state.js';
import { appSection, onlookersRights } from '../../verify/app/prompt.js';
import { byReply, type Brief, type CallPlace, type Conclusion, type Judge, type Reply } from '../types.js';
import { caveatsOf } from './caveats.js';

const MOST_ROUNDS = 3;
const TITLE_CHARS = 200;
const DIFF_CHARS = 40_000;

export function isAuditDue({ run, state }: PhaseContext): boolean {
  const hasTasks = planOf(state.taskFile, state.tasks.text).reading === 'tasks';
  return run.settings().audit && hasTasks && !state.audited && state.passes < MOST_ROUNDS;
}

/** Whether all that is open is for a person, or only the heading over such tasks. */
export function leavesOnlyManual(tasks: Task[]): boolean {
  const open = tasks.filter(({ done, hold }) => !done && hold !== 'optional');
  return (
    open.some(({ hold }) => hold === 'manual') && open.every(({ hold, subtasks }) => hold === 'manual' || subtasks)
  );
}

/** The gap as a task. Where its title would read as optional, as done or the like, it is given a plainer one. */
function taskFor(file: string, plan: string, { title, details }: NewTask, heading: string): NewTask {
  const [line, quoted] = [clip(oneLine(title), TITLE_CHARS), `${oneLine(title)}\n${details}`.trim()];
  const words = line.match(/[\p{L}\p{N}]+(?:[._/][\p{L}\p{N}]+)*/gu)?.join(' ');
  const own = { title: line, details: line === oneLine(title) ? details : quoted };
  const plainer = [`Close the gap about ${words}`, 'Close a gap from the audit'].map((each) => ({
    title: each,
    details: quoted,
  }));
  return [own, ...plainer].find((task) => addTasks(file, plan, [task], heading) !== null) ?? own;
}

function conclude(finished: Reply): Conclusion {
  const { location, state, called, call, notes } = finished;
  const file = state.taskFile ?? '';
  const gaps = auditGaps(call.finalText);
  if (!gaps) {
    const summary = describeFailure(call) ?? 'The auditor gave no verdict.';
    return {
      verdict: wasInterrupted(finished) ? 'interrupted' : 'no-change',
      summary,
      changed: false,
      state,
      notes,
      attempt: true,
    };
  }
  const passes = state.passes + 1;
  if (gaps.length === 0)
    return {
      verdict: 'done',
      summary: 'The audit found no gap.',
      changed: true,
      state: { ...state, passes, audited: true },
      notes,
      verified: true,
    };

  const [plan, heading] = [called.planBefore ?? '', `Gaps from audit ${passes}`];
  const titles = gaps.map(({ title }) => clip(oneLine(title), TITLE_CHARS));
  const summary = `The audit found ${plural(gaps.length, 'gap')}: ${listSome(titles, 3, '; ')}`;
  const described = gaps.map(({ title, details }) => `${title}: ${details}`);
  const text = addTasks(
    file,
    plan,
    gaps.map((gap) => taskFor(file, plan, gap, heading)),
    heading,
  );
  if (text === null) {
    const needsHuman = `${file} cannot take new tasks. ${described.join('\n')}`;
    return { verdict: 'progress', summary, changed: true, state, notes, needsHuman };
  }
  writeTaskText(location.dir, file, text);
  const last =
    passes === MOST_ROUNDS ? [`That was the last of ${MOST_ROUNDS} audits, so its tasks are not audited.`] : [];
  return {
    verdict: 'done',
    summary,
    changed: true,
    state: { ...state, passes, gaps: [...state.gaps, ...described.map(oneLine)], auditedHead: state.checkedHead },
    notes: [...notes, ...last],
    verified: true,
  };
}

function describePlan({ state }: PhaseContext): string {
  const open = tasksOf(state.taskFile, state.tasks.text).filter(({ done }) => !done);
  if (open.length === 0) return `${state.taskFile}. All of it is marked as done.`;
  return `${state.taskFile}. These of its tasks are optional or left to a person, so what they ask for is no gap:\n\n${bullets(open.map(taskName))}`;
}

async function brief(context: PhaseContext, _key: string, { workDir }: CallPlace): Promise<Brief> {
  const { run, location, state } = context;
  const [caveats, notes] = [
    caveatsOf(context),
    state.progressFile && progressTail(resolve(location.dir, state.progressFile)),
  ];
  const earlier = `Each became a task, which is marked as done. See first that it really is closed, and report it again only if not.\n\n${bullets(state.gaps)}`;
  return {
    task: { id: AUDIT.key, title: AUDIT.title },
    ...onlookersRights(context),
    sections: [
      [
        'Specs',
        specsPointer(location.dir, run.settings()) ?? "There is no specs folder. Take the plan's tasks as the specs.",
      ],
      ['The plan', describePlan(context)],
      ['Scope', run.record.scope],
      appSection(context),
      [
        'What the builders said',
        caveats.length > 0 && `Look into what they left out or doubted.\n\n${fenced(caveats.join('\n'))}`,
      ],
      [`The end of ${state.progressFile}`, notes && fenced(notes)],
      ['Gaps that earlier audits found', state.gaps.length > 0 && earlier],
      [
        'What has changed since the last audit',
        state.auditedHead && (await changesSince(workDir, state.auditedHead, DIFF_CHARS)),
      ],
    ],
  };
}

export const audit: Judge = { promptName: 'audit', brief, ...byReply(conclude) };
