// A task's history across runs, for `tasks`.
import type { EvidenceLevel } from '../../loop/evidence.js';
import { formatCost, listSome, oneLine, plural } from '../../loop/format.js';
import { addSpend, NO_SPEND, type Spend } from '../../loop/spend.js';
import { currentHold, readProjectTasks, type KnownTask, type ProjectTasks } from '../../run/plan/project-tasks.js';
import type { Attempt } from '../../run/plan/run-history.js';
import { keptWork, landedAttempts } from '../../run/plan/task-history.js';
import { Ledger, type LedgerRow } from '../../run/store/ledger.js';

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
}

/** Null for a task that nobody has touched. `rows` is the checkout's ledger. */
function recordOfTask(known: KnownTask, project: ProjectTasks, rows: LedgerRow[]): TaskRecord | null {
  const { attempts, decisions, name } = known;
  if (attempts.length + decisions.length === 0) return null;
  const own = new Set(attempts.map(({ run, seq }) => `${run} ${seq}`));
  const [landed, hold] = [landedAttempts(known), currentHold(known, project)];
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
    setAside: hold?.why ?? null,
    question: hold?.question ?? null,
    ref: known.task?.done ? null : keptWork(known),
    answers: decisions.flatMap(({ choice }) => (choice.kind === 'answer' ? choice.text : [])),
    undone: decisions.filter(({ choice }) => choice.kind === 'undo').length,
  };
}

function historyLines({ id, task }: KnownTask, record: TaskRecord): string[] {
  const { attempts, commits, evidence, flags, setAside, question, answers, ref, undone } = record;
  const tests = setAside ? (attempts.at(-1)?.failingTests ?? []) : [];
  const figures = [
    !task?.hasOwnId && `id ${id}`,
    plural(attempts.length, 'attempt'),
    (record.costUsd > 0 || record.costBasis !== 'unknown') && formatCost(record),
    evidence,
    commits.length > 0 && commits.map((commit) => commit.slice(0, 7)).join(' '),
    evidence && !task?.done && 'finished on another branch, or opened again',
    undone > 0 && (undone === 1 ? 'undone once' : `undone ${undone} times`),
  ];
  const lines = [
    figures.filter(Boolean).join(' · '),
    ...flags.map((flag) => `Flag: ${flag}`),
    question ? `Asks: ${question}` : setAside && `Set aside: ${setAside}`,
    tests.length > 0 && `Failing: ${listSome(tests)}`,
    ...answers.map((answer) => `You answered: ${answer}`),
    ref && `Work that did not land: ${ref}`,
  ];
  return lines.flatMap((line) => (line ? `      ${oneLine(line)}` : []));
}

/** By id, for the tasks of `file` that have a history. */
export function taskHistories(
  loop: string,
  dir: string,
  file: string,
): Map<string, { record: TaskRecord; lines: string[] }> {
  const [project, rows] = [readProjectTasks(loop, dir, file), Ledger.of(loop).rows()];
  const entries = project.tasks.flatMap((known) => {
    const record = known.task && recordOfTask(known, project, rows);
    return record ? [[known.id, { record, lines: historyLines(known, record) }] as const] : [];
  });
  return new Map(entries);
}
