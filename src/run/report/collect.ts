// Everything a report says, gathered from a run's folder and the ledger.
import type { Phase, RunRef, Verdict } from '../../loop/facts.js';
import { addSpend, NO_SPEND, type Spend } from '../../loop/spend.js';
import { blankStatus, type LoopStatus } from '../../loop/status.js';
import { listIterations } from '../store/iterations.js';
import { Ledger, type LedgerRow } from '../store/ledger.js';
import { findMemory } from '../store/memory.js';
import { loadRun, readEnd } from '../store/run-record.js';

export interface ReportIteration extends Spend {
  iteration: number;
  phase: Phase;
  lane: number | null;
  task: string;
  verdict: Verdict;
  verified: boolean;
  summary: string;
  notes: string[];
  commit: string | null;
  checks: { command: string; passed: boolean }[];
  /** A command that brings rejected work back into the tree. */
  recover: string | null;
  startedAt: string;
  endedAt: string;
  tasksDone: number;
}

export interface ReportTask extends Spend {
  title: string;
  state: 'done' | 'open' | 'set aside';
  why: string | null;
  recover: string | null;
  iterations: ReportIteration[];
}

export interface Report
  extends Spend, Pick<LoopStatus, 'workflowId' | 'run' | 'project' | 'outcome' | 'reason' | 'tasks' | 'pullRequest'> {
  startedAt: string;
  endedAt: string | null;
  iterations: number;
  /** What a person should look at. */
  attention: string[];
  work: ReportTask[];
  models: (Spend & { agent: string; model: string | null; calls: number })[];
}

const iso = (ms: number): string => new Date(ms).toISOString();
const total = (spends: Spend[]): Spend => spends.reduce(addSpend, NO_SPEND);
const recoverCommand = (ref: string | null | undefined): string | null =>
  ref ? `git cherry-pick --no-commit ${ref}` : null;

function groupBy<T>(items: T[], keyOf: (item: T) => string): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return [...groups.values()];
}

function workOf(ref: RunRef, rows: LedgerRow[]): ReportTask[] {
  const calls = new Map(
    groupBy(rows, ({ phase, seq }) => `${phase}-${seq}`).map((group) => [`${group[0].phase}-${group[0].seq}`, group]),
  );
  const judged = listIterations(ref).flatMap(({ assignment, record }) =>
    record?.facts.call ? { assignment, record } : [],
  );
  return groupBy(judged, ({ assignment }) => `${assignment.phase} ${assignment.task.key}`).map((group) => {
    const iterations = group.map(({ assignment: { phase, seq, lane, task, iteration }, record }): ReportIteration => {
      const own = calls.get(`${phase}-${seq}`) ?? [];
      const { verdict, verified, summary, notes, commit, board } = record.facts;
      return {
        ...{ iteration, phase, lane, task: task.title, verdict, verified, summary, notes, commit, ...total(own) },
        checks: record.checks.map(({ command, passed }) => ({ command, passed })),
        recover: recoverCommand(record.ref),
        startedAt: iso(own[0] ? Date.parse(own[0].time) - own[0].durationMs : record.endedAtMs),
        endedAt: iso(record.endedAtMs),
        tasksDone: board.tasks.done,
      };
    });
    const { phase, task } = group[0].assignment;
    const done = iterations.at(-1)?.verdict === 'done';
    const memory = done ? null : findMemory({ ...ref, phase });
    const aside = memory?.setAside[task.key];
    const state = aside ? 'set aside' : done || (phase === 'specs' && memory?.finished) ? 'done' : 'open';
    return {
      title: task.title,
      state,
      why: aside?.why ?? null,
      recover: recoverCommand(aside?.ref),
      iterations,
      ...total(iterations),
    };
  });
}

/** `given` is the run's last status, while that is not on record yet. */
export function collectReport(ref: RunRef, given?: LoopStatus): Report {
  const record = loadRun(ref);
  const end = readEnd(ref);
  const status = given ?? end?.status ?? blankStatus({ ...ref, phase: 'build' });
  const rows = Ledger.of(ref.loop)
    .rows()
    .filter(({ run }) => run === ref.run);
  const { workflowId, run, project, outcome, reason, pullRequest } = status;
  const soFar = outcome ? null : listIterations(ref).findLast((each) => each.record)?.record?.facts.board.tasks;
  return {
    ...{ workflowId, run, project, outcome, reason, pullRequest, tasks: soFar ?? status.tasks },
    ...total([record.carried.spend, ...rows]),
    startedAt: iso(record.startedAtMs),
    endedAt: outcome ? iso(end?.endedAtMs ?? Date.now()) : null,
    iterations: record.carried.iterations + rows.filter(({ counted }) => counted).length,
    attention: status.warnings,
    work: workOf(ref, rows),
    models: groupBy(rows, ({ agent, model }) => `${agent} ${model}`).map((group) => {
      return { agent: group[0].agent, model: group[0].model, calls: group.length, ...total(group) };
    }),
  };
}
