// `--audit`: once the plan is done, a read-only agent compares the specs with the code, and its gaps become tasks.
import { clip, listSome, oneLine, plural } from '../../../loop/format.js';
import { addTasks } from '../../../tasks/registry.js';
import { describeFailure, wasInterrupted } from '../../agent/call-ending.js';
import { auditGaps } from '../../agent/claims.js';
import { specsPointer } from '../../agent/prompt-text.js';
import { AUDIT } from '../../plan/stand-ins.js';
import { writeTaskText } from '../../plan/task-source.js';
import { planOf } from '../../plan/tracking.js';
import type { PhaseContext } from '../../store/phase-state.js';
import { byReply, type Conclusion, type Judge, type Reply } from '../types.js';

const MOST_ROUNDS = 3;
const MOST_GAPS = 20;

export function isAuditDue({ run, state }: PhaseContext): boolean {
  const hasTasks = planOf(state.taskFile, state.tasks.text).reading === 'tasks';
  return run.settings().audit && hasTasks && !state.audited && state.passes < MOST_ROUNDS;
}

function conclude(finished: Reply): Conclusion {
  const { location, state, called, call, notes } = finished;
  const file = state.taskFile ?? '';
  const gaps = auditGaps(call.finalText)?.slice(0, MOST_GAPS);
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

  const tasks = gaps.map(({ title, details }) => ({ title: clip(oneLine(title), 200), details }));
  const summary = `The audit found ${plural(gaps.length, 'gap')}: ${listSome(
    tasks.map(({ title }) => title),
    3,
    '; ',
  )}`;
  const text = addTasks(file, called.planBefore ?? '', tasks, `Gaps from audit ${passes}`);
  if (text === null) {
    const needsHuman = `${file} cannot take new tasks. ${tasks.map(({ title, details }) => `${title}: ${details}`).join('\n')}`;
    return { verdict: 'progress', summary, changed: true, state, notes, needsHuman };
  }
  writeTaskText(location.dir, file, text);
  const last =
    passes === MOST_ROUNDS ? [`That was the last of ${MOST_ROUNDS} audits, so its tasks are not audited.`] : [];
  return {
    verdict: 'done',
    summary,
    changed: true,
    state: { ...state, passes },
    notes: [...notes, ...last],
    verified: true,
  };
}

export const audit: Judge = {
  brief: ({ run, location, state }) => ({
    task: { id: AUDIT.key, title: AUDIT.title },
    permission: 'read',
    promptName: 'audit',
    sections: [
      [
        'Specs',
        specsPointer(location.dir, run.settings()) ?? "There is no specs folder. Take the plan's tasks as the specs.",
      ],
      ['The plan', `${state.taskFile}. All of it is marked as done.`],
      ['Scope', run.record.scope],
    ],
  }),
  ...byReply(conclude),
};
