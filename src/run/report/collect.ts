// Everything a report says, gathered from a run's folder and the ledger.
import type { EvidenceLevel } from '../../loop/evidence.js';
import type { Phase, RunRef, Verdict } from '../../loop/facts.js';
import { listSome, oneLine } from '../../loop/format.js';
import type { PoolHost } from '../../loop/pool.js';
import { addSpend, addUsd, NO_SPEND, type Spend } from '../../loop/spend.js';
import { blankStatus, type LoopStatus } from '../../loop/status.js';
import { addTime, NO_TIME, type TimeSpent } from '../../loop/time-spent.js';
import { setAsideMark } from '../../loop/task-words.js';
import { failingTestsOf } from '../plan/run-history.js';
import type { Artifact } from '../store/artifacts.js';
import { makeRedactor } from '../store/redact.js';
import { listIterations, type StoredIteration } from '../store/iterations.js';
import { Ledger, type LedgerRow } from '../store/ledger.js';
import { findPhaseState, isSetAsideByStrict } from '../store/phase-state.js';
import { loadRun, readEnd } from '../store/run-record.js';
import { decisionsOf, type Decided } from './decisions.js';
import type { NextStep } from './next-steps.js';
import { describeAdded, openTasksOf, type OpenTask } from './open-tasks.js';

export interface ReportIteration extends Spend {
  iteration: number;
  phase: Phase;
  /** Unique in its phase. An iteration that a provider cut short keeps its number, and gets a new `seq`. */
  seq: number;
  lane: number | null;
  /** The host of a pool that made its call. */
  host?: string;
  task: string;
  verdict: Verdict;
  isSetAside?: boolean;
  verified: boolean;
  summary: string;
  notes: string[];
  commit: string | null;
  checks: { command: string; passed: boolean; host?: string }[];
  failingTests: string[];
  /** What was shown of the work, in sentences. */
  shown: string[];
  artifacts: Artifact[];
  /** The rung of `--escalate` that chose the agent. */
  rung: string | null;
  hookOutput: string | null;
  closingMessage: string;
  /** A command that brings rejected work back into the tree. */
  recover: string | null;
  startedAt: string;
  endedAt: string;
  time: TimeSpent;
  tasksDone: number;
}

export interface ReportTask extends Spend {
  /** Null where the plan gives it none. */
  id: string | null;
  title: string;
  evidence: EvidenceLevel | null;
  flags: string[];
  question: string | null;
  state: 'done' | 'open' | 'set aside';
  /** Set when `--strict` has set it aside. `question` then says why. */
  isStrict?: boolean;
  why: string | null;
  recover: string | null;
  iterations: ReportIteration[];
}

export interface Report
  extends
    Spend,
    Pick<
      LoopStatus,
      'workflowId' | 'run' | 'project' | 'outcome' | 'reason' | 'tasks' | 'pullRequest' | 'evidence' | 'flags'
    > {
  startedAt: string;
  endedAt: string | null;
  iterations: number;
  time: TimeSpent;
  /** The part of the cost that `--resume` took over from the run before. */
  carriedUsd: number;
  /** What a person should look at. */
  attention: string[];
  /** The inbox's commands for this project. Only the newest run's report has them. */
  next?: NextStep[];
  work: ReportTask[];
  decisions: Decided[];
  /** Every open task of the plan that no iteration worked on. */
  notStarted: OpenTask[];
  /** Empty without `--escalate`. A null rung is the first attempt's agent. */
  rungs: (Spend & { rung: string | null; attempts: number; accepted: number; costPerAcceptedUsd: number | null })[];
  models: (Spend & { agent: string; model: string | null; calls: number })[];
  /** Absent without a pool. `state` is the host's when the run ended, if it was still in the pool. */
  hosts?: (Spend & { host: string; state: PoolHost['state'] | null; calls: number })[];
}

const iso = (ms: number): string => new Date(ms).toISOString();
const total = (spends: Spend[]): Spend => spends.reduce(addSpend, NO_SPEND);
const recoverCommand = (ref: string | null | undefined): string | null =>
  ref ? `git cherry-pick --no-commit ${ref}` : null;
const refIn = (recover: string): string => recover.slice(recover.lastIndexOf(' ') + 1);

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
  const judged = stored.flatMap(({ assignment, record }) =>
    record && record.facts.verdict !== 'skipped' ? { assignment, record } : [],
  );
  return groupBy(judged, ({ assignment }) => `${assignment.phase} ${assignment.task.key}`).map((group) => {
    const iterations = group.map(({ assignment: { phase, seq, lane, task, iteration }, record }): ReportIteration => {
      const own = calls.get(`${phase}-${seq}`) ?? [];
      const { verdict, verified, summary, notes, commit, board } = record.facts;
      return {
        iteration,
        phase,
        seq,
        lane,
        host: record.facts.call?.host,
        task: task.title,
        verdict,
        ...setAsideMark(record.facts),
        verified,
        summary,
        notes,
        commit,
        ...total(own),
        checks: record.checks.map(({ command, passed, host }) => ({ command: redact(command), passed, host })),
        failingTests: failingTestsOf(record).map(redact),
        shown: record.shown,
        artifacts: record.artifacts,
        rung: record.rung,
        hookOutput: record.hookOutput,
        closingMessage: record.closingMessage,
        recover: recoverCommand(record.ref),
        startedAt: iso(own[0] ? Date.parse(own[0].time) - own[0].durationMs : record.endedAtMs),
        endedAt: iso(record.endedAtMs),
        time: record.facts.time ?? NO_TIME,
        tasksDone: board.tasks.done,
      };
    });
    const { phase, task } = group[0].assignment;
    const done = iterations.at(-1)?.verdict === 'done';
    const ofPhase = done ? null : findPhaseState({ ...ref, phase });
    const aside = ofPhase?.setAside[task.key];
    const state = aside ? 'set aside' : done || (phase === 'specs' && ofPhase?.finished) ? 'done' : 'open';
    const last = (group.at(-1) ?? group[0]).record;
    return {
      id: last.taskId,
      title: task.title,
      evidence: last.facts.evidence ?? null,
      flags: group.flatMap(({ record }) => record.flags),
      question: done ? null : (last.question ?? last.facts.needsHuman),
      state,
      ...(aside && isSetAsideByStrict(ofPhase, task.key) && { isStrict: true }),
      why: aside?.why ?? null,
      recover: recoverCommand(aside?.ref),
      iterations,
      ...total(iterations),
    };
  });
}

const nameOf = ({ id, title }: ReportTask): string => `${id ? `${id} ` : ''}"${title}"`;

function describeSetAside(task: ReportTask): string {
  const { question, why, recover, iterations } = task;
  const tests = iterations.at(-1)?.failingTests ?? [];
  const parts = [
    question && !task.isStrict
      ? `${nameOf(task)} was set aside, and asks: ${question}`
      : `${nameOf(task)} was set aside: ${why}`,
    tests.length > 0 && !tests.every((name) => why?.includes(name)) && `Failing: ${listSome(tests)}.`,
    recover && `Its saved work is on ${refIn(recover)}.`,
  ];
  return parts.filter(Boolean).join(' ');
}

function rungsOf(work: ReportTask[]): Report['rungs'] {
  const attempts = work.flatMap(({ iterations }) => iterations).filter(({ phase }) => phase === 'build');
  return groupBy(attempts, ({ rung }) => rung ?? '').map((group) => {
    const [spend, accepted] = [total(group), group.filter(({ verdict }) => verdict === 'done').length];
    const costPerAcceptedUsd = accepted > 0 ? addUsd(spend.costUsd / accepted, 0) : null;
    return { rung: group[0].rung, attempts: group.length, accepted, ...spend, costPerAcceptedUsd };
  });
}

function hostsOf({ pool }: LoopStatus, rows: LedgerRow[]): Report['hosts'] {
  const names = new Set([...(pool?.hosts ?? []).map(({ name }) => name), ...rows.flatMap(({ host }) => host ?? [])]);
  const hosts = [...names].sort().map((host) => {
    const calls = rows.filter((row) => row.host === host);
    const state = pool?.hosts.find(({ name }) => name === host)?.state ?? null;
    return { host, state, calls: calls.length, ...total(calls) };
  });
  return hosts.length > 0 ? hosts : undefined;
}

function attentionOf(work: ReportTask[], warnings: string[]): string[] {
  const aside = work.filter(({ state }) => state === 'set aside');
  const flags = work.flatMap((task) => task.flags.map((flag) => ({ task, flag })));
  const refs = aside.flatMap(({ recover }) => (recover ? refIn(recover) : []));
  // Checks that pass later cover all the work before them.
  const accepted = work
    .flatMap(({ iterations }) => iterations)
    .filter(({ verdict, phase }) => verdict === 'done' && (phase === 'build' || phase === 'prompt'))
    .sort((a, b) => a.endedAt.localeCompare(b.endedAt));
  const unverified = accepted
    .slice(accepted.findLastIndex(({ verified }) => verified) + 1)
    .map(({ task }) => `"${task}"`);
  return [
    ...aside.map(describeSetAside),
    ...flags.map(({ task, flag }) => `${nameOf(task)} has a flag: ${flag}`),
    ...(unverified.length > 0 ? [`No passing checks vouch for ${listSome(unverified)}.`] : []),
    ...warnings.filter(
      (warning) =>
        ![...refs, ...flags.map(({ flag }) => oneLine(flag).slice(0, 200))].some((told) => warning.includes(told)),
    ),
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
  const redact = makeRedactor(record.resolved.settings, record.env);
  const work = workOf(ref, stored, rows, redact);
  const records = stored.flatMap((each) => each.record ?? []).sort((a, b) => a.endedAtMs - b.endedAtMs);
  const soFar = outcome ? null : records.at(-1)?.facts.board;
  const started = new Set(
    stored.flatMap(({ assignment, record: each }) =>
      each && each.facts.verdict !== 'skipped' ? assignment.task.key : [],
    ),
  );
  const warnings = outcome
    ? status.warnings
    : record.phases.flatMap((phase) => findPhaseState({ ...ref, phase })?.warnings ?? []);
  return {
    evidence: soFar?.evidence ?? status.evidence,
    flags: soFar?.flags ?? status.flags,
    workflowId,
    run,
    project,
    outcome,
    reason,
    pullRequest,
    tasks: soFar?.tasks ?? status.tasks,
    ...total([record.carried.spend, ...rows]),
    startedAt: iso(record.startedAtMs),
    endedAt: outcome ? iso(end?.endedAtMs ?? Date.now()) : null,
    iterations: record.carried.iterations + rows.filter(({ counted }) => counted).length,
    time: records.reduce((sum, { facts }) => addTime(sum, facts.time), NO_TIME),
    carriedUsd: record.carried.spend.costUsd,
    attention: [...attentionOf(work, warnings), ...(outcome === 'complete' ? [] : describeAdded(record))],
    work,
    decisions: decisionsOf(
      record,
      work.map(({ title }) => title),
      redact,
    ),
    notStarted: openTasksOf(record, started),
    rungs: record.resolved.settings.escalate?.length ? rungsOf(work) : [],
    hosts: hostsOf(status, rows),
    models: groupBy(rows, ({ agent, model }) => `${agent} ${model}`).map((group) => {
      return { agent: group[0].agent, model: group[0].model, calls: group.length, ...total(group) };
    }),
  };
}
