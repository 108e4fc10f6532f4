// Everything a report says, gathered from a run's folder and the ledger.
import type { Phase, RunRef, Verdict } from '../../loop/facts.js';
import { listSome } from '../../loop/format.js';
import { addSpend, NO_SPEND, type Spend } from '../../loop/spend.js';
import { blankStatus, type LoopStatus } from '../../loop/status.js';
import { makeRedactor } from '../redact.js';
import { listIterations, type StoredIteration } from '../store/iterations.js';
import { Ledger, type LedgerRow } from '../store/ledger.js';
import { findMemory } from '../store/memory.js';
import { loadRun, readEnd } from '../store/run-record.js';

export interface ReportIteration extends Spend {
  iteration: number;
  phase: Phase;
  /** Unique in its phase. An iteration that a provider cut short keeps its number, and gets a new `seq`. */
  seq: number;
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
  /** The part of the cost that `--resume` took over from the run before. */
  carriedUsd: number;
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

function workOf(
  ref: RunRef,
  stored: StoredIteration[],
  rows: LedgerRow[],
  redact: (text: string) => string,
): ReportTask[] {
  const calls = new Map(
    groupBy(rows, ({ phase, seq }) => `${phase}-${seq}`).map((group) => [`${group[0].phase}-${group[0].seq}`, group]),
  );
  const judged = stored.flatMap(({ assignment, record }) => (record?.facts.call ? { assignment, record } : []));
  return groupBy(judged, ({ assignment }) => `${assignment.phase} ${assignment.task.key}`).map((group) => {
    const iterations = group.map(({ assignment: { phase, seq, lane, task, iteration }, record }): ReportIteration => {
      const own = calls.get(`${phase}-${seq}`) ?? [];
      const { verdict, verified, summary, notes, commit, board } = record.facts;
      return {
        ...{ iteration, phase, seq, lane, task: task.title, verdict, verified, summary, notes, commit, ...total(own) },
        checks: record.checks.map(({ command, passed }) => ({ command: redact(command), passed })),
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

function attentionOf(work: ReportTask[], warnings: string[]): string[] {
  const aside = work.filter(({ state }) => state === 'set aside');
  const refs = aside.flatMap(({ recover }) => recover?.split(' ').at(-1) ?? []);
  // Checks that pass later cover all the work before them.
  const accepted = work
    .flatMap(({ iterations }) => iterations)
    .filter(({ verdict, phase }) => verdict === 'done' && (phase === 'build' || phase === 'prompt'))
    .sort((a, b) => a.endedAt.localeCompare(b.endedAt));
  const unverified = accepted
    .slice(accepted.findLastIndex(({ verified }) => verified) + 1)
    .map(({ task }) => `"${task}"`);
  return [
    ...aside.map(
      ({ title, why, recover }) => `"${title}" was set aside: ${why}${recover ? ` Recover: ${recover}` : ''}`,
    ),
    ...(unverified.length > 0 ? [`No passing checks vouch for ${listSome(unverified)}.`] : []),
    ...warnings.filter((warning) => !refs.some((ref) => warning.endsWith(`${ref}.`))),
  ];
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
  const stored = listIterations(ref);
  const work = workOf(ref, stored, rows, makeRedactor(record.resolved.settings, record.env));
  const records = stored.flatMap((each) => each.record ?? []).sort((a, b) => a.endedAtMs - b.endedAtMs);
  const soFar = outcome ? null : records.at(-1)?.facts.board.tasks;
  const warnings = outcome
    ? status.warnings
    : record.phases.flatMap((phase) => findMemory({ ...ref, phase })?.warnings ?? []);
  return {
    ...{ workflowId, run, project, outcome, reason, pullRequest, tasks: soFar ?? status.tasks },
    ...total([record.carried.spend, ...rows]),
    startedAt: iso(record.startedAtMs),
    endedAt: outcome ? iso(end?.endedAtMs ?? Date.now()) : null,
    iterations: record.carried.iterations + rows.filter(({ counted }) => counted).length,
    carriedUsd: record.carried.spend.costUsd,
    attention: attentionOf(work, warnings),
    work,
    models: groupBy(rows, ({ agent, model }) => `${agent} ${model}`).map((group) => {
      return { agent: group[0].agent, model: group[0].model, calls: group.length, ...total(group) };
    }),
  };
}
