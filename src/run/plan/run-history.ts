// What each of a checkout's runs did to its tasks. Ended runs are summed up once, in a file that outlives their folders.
import * as z from 'zod/mini';
import { statEntry } from '../../host/entries.js';
import { readRecord, writeRecord } from '../../host/records.js';
import type { RunRef } from '../../loop/facts.js';
import { clip } from '../../loop/format.js';
import { setAsideMark } from '../../loop/task-words.js';
import { artifactsSchema } from '../store/artifacts.js';
import { taskNameSchema } from '../store/decisions.js';
import { added, boolean, endingSchema, evidenceLevel, maybeText, number } from '../store/fact-schemas.js';
import { text, texts, verdict } from '../store/fact-schemas.js';
import { listIterations, type IterationRecord } from '../store/iterations.js';
import { findLocation } from '../store/location.js';
import { checkoutPath, jobFilesPath, listRuns, runPath } from '../store/paths.js';
import { findPhaseState, isSetAsideByStrict, type PhaseState } from '../store/phase-state.js';
import { readEnd, type RunEnd } from '../store/run-record.js';
import { readSetAsideNotes } from '../store/set-aside-notes.js';
import { AUDIT } from './built-in-tasks.js';
import { tasksByKey } from './tracking.js';
import { fingerprintAt } from './task-fingerprint.js';

const attemptSchema = z.object({
  task: taskNameSchema,
  run: text,
  seq: number,
  endedAtMs: number,
  verdict,
  isSetAside: z.optional(boolean),
  summary: text,
  commit: maybeText,
  /** The task's change lies between each of these and its parent. Earlier releases noted only `commit`. */
  commits: z.optional(texts),
  evidence: z.nullable(evidenceLevel),
  flags: texts,
  shown: added(texts, []),
  artifacts: added(artifactsSchema, []),
  ref: maybeText,
  question: maybeText,
  failingTests: texts,
  hookOutput: maybeText,
  closingMessage: text,
  /** The host of a pool that made the call. */
  host: z.optional(text),
});
export type Attempt = z.infer<typeof attemptSchema>;

const setAsideSchema = z.object({
  task: taskNameSchema,
  run: text,
  seq: number,
  why: text,
  ref: maybeText,
  question: maybeText,
  promptedAtMs: number,
  /** The task's fingerprint at that time. */
  wording: text,
  isInCheckout: boolean,
  isHeldByStrict: added(boolean, false),
});
/** How a task stood when a run set it aside. */
export type SetAside = z.infer<typeof setAsideSchema>;

const summarySchema = z.object({
  run: text,
  /** Whether a job started it: it worked for an issue or a pull request, from a plan and on a branch that are not the user's. */
  isErrand: added(boolean, false),
  /** The branch that the user had checked out. Summaries of earlier releases lack it. */
  userBranch: z.optional(maybeText),
  hasPullRequest: added(boolean, false),
  /** Null while it runs. */
  ending: z.nullable(endingSchema),
  endedAtMs: z.nullable(number),
  /** Whether it ended for its tasks' sake, and not for a login, a merge or the like. */
  endedOverTasks: boolean,
  /** The branch and the plan in which its audit found no gap, as a hash. */
  audited: added(maybeText, null),
  taskFile: maybeText,
  planMovedFrom: added(maybeText, null),
  branch: maybeText,
  attempts: z.array(attemptSchema),
  /** The tasks that it set aside. */
  deadEnds: z.array(setAsideSchema),
});
export type RunSummary = z.infer<typeof summarySchema>;

/** Whether the run built on a branch other than the user's own. */
export function isOnWorkBranch({ isErrand, branch, userBranch }: RunSummary): boolean {
  if (isErrand || !branch) return false;
  return userBranch === undefined ? /^ralph[/-]/.test(branch) : branch !== userBranch;
}

const QUOTE_CHARS = 1000;
const MOST_TESTS = 20;

export const failingTestsOf = ({ checks }: IterationRecord): string[] => [
  ...new Set(checks.flatMap(({ failingTests }) => failingTests)),
];

function attemptOf(run: string, record: IterationRecord): Attempt {
  const { facts, endedAtMs, flags, shown, artifacts, ref, hookOutput, closingMessage } = record;
  const { seq, verdict: said, summary, commit, evidence = null } = facts;
  return {
    task: { id: record.taskId, title: facts.task.title },
    run,
    seq,
    endedAtMs,
    verdict: said,
    ...setAsideMark(facts),
    summary,
    commit,
    evidence,
    flags,
    shown,
    artifacts,
    ref,
    question: record.question ?? facts.needsHuman,
    commits: record.commits,
    host: facts.call?.host,
    failingTests: failingTestsOf(record).slice(0, MOST_TESTS),
    hookOutput: hookOutput && clip(hookOutput, QUOTE_CHARS),
    closingMessage: said === 'done' ? '' : clip(closingMessage, QUOTE_CHARS),
  };
}

/** A run that gets nowhere ends `stuck` before it sets its task aside. A failing agent is not the task's fault. */
function setAsideIn(state: PhaseState, end: RunEnd | null, last: IterationRecord | undefined): PhaseState['setAside'] {
  const isStuck = end?.status.outcome === 'stuck' && last?.facts.attempt && !last.facts.call?.trouble;
  if (!isStuck && !(end && last?.facts.needsHuman)) return state.setAside;
  const { task, needsHuman } = last.facts;
  const why = needsHuman ?? end.status.reason ?? '';
  return { [task.key]: { title: task.title, why, ref: last.ref }, ...state.setAside };
}

function setAsidesOf(ref: RunRef, state: PhaseState, end: RunEnd | null, records: IterationRecord[]): SetAside[] {
  const notes = readSetAsideNotes(ref);
  return Object.entries(setAsideIn(state, end, records.at(-1))).flatMap(([key, { title, why, ref: savedRef }]) => {
    const last = records.findLast(({ facts }) => facts.task.key === key);
    if (!last || last.facts.verdict === 'done') return [];
    const { seq, needsHuman, call } = last.facts;
    const note = notes[key] ?? {
      seq,
      promptedAtMs: last.endedAtMs - (call?.durationMs ?? 0),
      wording: fingerprintAt(state, key),
      question: last.question ?? needsHuman,
      isInCheckout: tasksByKey(state.taskFile, state.tasks).has(key),
    };
    return {
      task: { id: last.taskId, title },
      run: ref.run,
      why,
      ref: savedRef,
      ...note,
      isHeldByStrict: isSetAsideByStrict(state, key),
    };
  });
}

function summarise(ref: RunRef): RunSummary {
  const end = readEnd(ref);
  const state = findPhaseState({ ...ref, phase: 'build' });
  const records = listIterations(ref)
    .flatMap(({ assignment, record }) => (['build', 'prompt'].includes(assignment.phase) && record) || [])
    .filter(({ facts }) => facts.verdict !== 'skipped');
  const setAsides = state ? setAsidesOf(ref, state, end, records) : [];
  const { outcome, reason, tasks } = end?.status ?? {};
  const last = records.at(-1)?.facts;
  const waitsOnTasks = outcome === 'needs-human' && (tasks?.blocked ?? 0) + setAsides.length > 0;
  const isStuckOnTask = outcome === 'stuck' && setAsides.some(({ seq }) => seq === last?.seq);
  return {
    run: ref.run,
    ending: outcome ? { outcome, reason: reason ?? '' } : null,
    endedAtMs: end?.endedAtMs ?? null,
    userBranch: findLocation(ref)?.userBranch ?? null,
    hasPullRequest: Boolean(end?.status.pullRequest),
    isErrand: statEntry(jobFilesPath(ref)) !== null,
    endedOverTasks: (waitsOnTasks || isStuckOnTask) && !last?.ending && !last?.call?.trouble,
    taskFile: state?.taskFile ?? null,
    planMovedFrom: state?.planMovedFrom ?? null,
    branch: findLocation(ref)?.repo?.branch ?? null,
    deadEnds: setAsides,
    audited: state?.audited ? fingerprintAt(state, AUDIT.key) : null,
    attempts: records.map((record) => attemptOf(ref.run, record)),
  };
}

/** A page asks for every project's history every few seconds. */
const lastRead = new Map<string, { stamp: string; runs: RunSummary[] }>();

function readEnded(path: string): RunSummary[] {
  const { ino, size, mtimeMs } = statEntry(path) ?? {};
  const [stamp, last] = [`${ino} ${size} ${mtimeMs}`, lastRead.get(path)];
  const runs = last?.stamp === stamp ? last.runs : (readRecord(path, z.array(summarySchema)) ?? []);
  lastRead.set(path, { stamp, runs });
  return runs;
}

/** Every run that a worker began, oldest first, with those whose folders `clean` has removed. */
export function readRunHistory(loop: string): RunSummary[] {
  const path = checkoutPath(loop, 'history.json');
  const known = readEnded(path);
  const names = new Set(known.map(({ run }) => run));
  const unread = listRuns(loop).filter((ref) => !names.has(ref.run) && statEntry(runPath(ref, 'owner.json')));
  const fresh = unread.map(summarise);
  const all = [...known, ...fresh].sort((a, b) => (a.run < b.run ? -1 : 1));
  const ended = all.filter(({ ending }) => ending);
  if (ended.length > known.length) writeRecord(path, ended);
  return all;
}
