// A task's history across runs, for `tasks`.
import { formatCost, listSome, oneLine, plural } from '../../loop/format.js';
import { OWNER } from '../../loop/roles.js';
import type { Decided } from '../../run/report/decisions.js';
import type { NextStep } from '../../run/report/next-steps.js';
import type { TaskRecord } from '../../run/report/task-record.js';
import type { Task } from '../../tasks/types.js';

function decisionLine({ by, did, text }: Decided): string {
  const who = by === null || by === OWNER.name ? 'You' : by;
  return did === 'answered' ? `${who} answered: ${text}` : `${who} ${did} it${text ? `: ${text}` : '.'}`;
}

export function historyLines({ id, hasOwnId, done }: Task, record: TaskRecord, next?: NextStep): string[] {
  const { attempts, commits, evidence, flags, setAside, question, decisions, ref, undone } = record;
  const tests = setAside ? (attempts.at(-1)?.failingTests ?? []) : [];
  const figures = [
    !hasOwnId && `id ${id}`,
    plural(attempts.length, 'attempt'),
    (record.costUsd > 0 || record.costBasis !== 'unknown') && formatCost(record),
    evidence,
    commits.length > 0 && commits.map((commit) => commit.slice(0, 7)).join(' '),
    evidence && !done && 'finished on another branch, or opened again',
    undone > 0 && (undone === 1 ? 'undone once' : `undone ${undone} times`),
  ];
  const lines = [
    figures.filter(Boolean).join(' · '),
    ...flags.map((flag) => `Flag: ${flag}`),
    setAside && (question && next?.kind !== 'held' ? `Set aside, and asks: ${question}` : `Set aside: ${setAside}`),
    tests.length > 0 && `Failing: ${listSome(tests)}`,
    ...decisions.map(decisionLine),
    ref && `Its saved work is on ${ref}`,
    next && `$ ${next.command}`,
  ];
  return lines.flatMap((line) => (line ? `      ${oneLine(line)}` : []));
}
