// A task's history across runs.
import type { EvidenceLevel } from '../../loop/evidence.js';
import { addSpend, NO_SPEND, type Spend } from '../../loop/spend.js';
import { currentSetAside, readProjectTasks, type KnownTask, type ProjectTasks } from '../plan/project-tasks.js';
import type { Attempt } from '../plan/run-history.js';
import { savedWorkRef, landedAttempts } from '../plan/task-history.js';
import { Ledger, type LedgerRow } from '../store/ledger.js';
import { decidedOf, type Decided } from './decisions.js';

export interface TaskRecord extends Spend {
  attempts: (Omit<Attempt, 'task' | 'endedAtMs'> & { endedAt: string })[];
  commits: string[];
  evidence: EvidenceLevel | null;
  flags: string[];
  /** Why it waits for a person, and what it asks. */
  setAside: string | null;
  question: string | null;
  answers: string[];
  /** Holds its work that did not land. */
  ref: string | null;
  undone: number;
  decisions: Decided[];
}

/** Null for a task that nobody has touched. `rows` is the checkout's ledger. */
export function recordOfTask(known: KnownTask, project: ProjectTasks, rows: LedgerRow[]): TaskRecord | null {
  const { attempts, decisions, name } = known;
  if (attempts.length + decisions.length === 0) return null;
  const own = new Set(attempts.map(({ run, seq }) => `${run} ${seq}`));
  const [landed, setAside] = [landedAttempts(known), currentSetAside(known, project)];
  return {
    ...rows
      .filter(({ task, run, seq }) => task === name.title && own.has(`${run} ${seq}`))
      .reduce<Spend>(addSpend, NO_SPEND),
    attempts: attempts.map(({ endedAtMs, ...attempt }) => ({
      ...attempt,
      task: undefined,
      endedAt: new Date(endedAtMs).toISOString(),
    })),
    commits: landed.flatMap(({ commit }) => commit ?? []),
    evidence: landed.at(-1)?.evidence ?? null,
    flags: landed.flatMap(({ flags }) => flags),
    setAside: setAside?.why ?? null,
    question: setAside?.question ?? null,
    ref: known.task?.done ? null : savedWorkRef(known),
    answers: decisions.flatMap(({ choice }) => (choice.kind === 'answer' ? choice.text : [])),
    undone: decisions.filter(({ choice }) => choice.kind === 'undo').length,
    decisions: decisions.map(decidedOf),
  };
}

/** By id, for the tasks of `file` that have a history. */
export function taskRecords(loop: string, dir: string, file: string): Map<string, TaskRecord> {
  const [project, rows] = [readProjectTasks(loop, dir, file), Ledger.of(loop).rows()];
  const entries = project.tasks.flatMap((known) => {
    const record = known.task && recordOfTask(known, project, rows);
    return record ? [[known.id, record] as const] : [];
  });
  return new Map(entries);
}
