// An iteration's log: the agents' calls, the checks and the verdict.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listNames, readText } from '../../host/files.js';
import { relativePath } from '../../host/paths.js';
import type { Phase, Verdict } from '../../loop/facts.js';
import { setAsideMark } from '../../loop/task-words.js';
import { excerptOf } from '../exec/excerpt.js';
import { CALL_ROLES, callDirOf, HOST_FILE, type CallRole } from '../store/calls.js';
import { findLocation } from '../store/location.js';
import { Run } from '../store/run.js';
import type { IterationRecord, StoredIteration } from '../store/iterations.js';
import { CallLog, type Said } from './call-log.js';
import type { Reader } from './tail.js';

type Entry =
  | { type: 'start'; text: string }
  | (Said & { role: CallRole })
  /** On a pool, the host that makes a call. */
  | { type: 'host'; text: string; role: CallRole }
  | { type: 'check'; text: string; passed: boolean; output: string; host?: string }
  | { type: 'verdict'; text: string; verdict: Verdict; isSetAside?: boolean; commit: string | null; notes: string[] };

export type LogEvent = Entry & { phase: Phase; iteration: number };

/** The folder that the agent worked in, to which its paths are shortened. */
export function folderOf(run: Run, lane: number | null): string {
  const location = findLocation(run.ref);
  if (!location?.repo || lane === null) return location?.dir ?? run.record.dir;
  return run.path('lanes', String(lane), relativePath(location.repo.root, location.dir));
}

/** The first release kept no folder with a check's result. Its last run is the one on record. */
function lastRunOf(dir: string, check: number): string {
  const numbered = (parent: string, form: RegExp): string[] =>
    listNames(parent)
      .filter((name) => form.test(name))
      .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
      .map((name) => join(parent, name));
  const form = new RegExp(`^check-${check}(\\.\\d+)?$`);
  return [dir, ...numbered(dir, /^merge-\d+$/)].flatMap((parent) => numbered(parent, form)).at(-1) ?? dir;
}

/** The telling parts of what one of an iteration's checks printed. */
export async function checkOutput(run: Run, dir: string, { checks }: IterationRecord, index: number): Promise<string> {
  const logDir = checks[index]?.logDir ?? lastRunOf(dir, index + 1);
  return logDir === dir ? '' : run.redact(await excerptOf([join(logDir, 'stdout'), join(logDir, 'stderr')]));
}

async function closingEntries(run: Run, dir: string, record: IterationRecord): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const [index, { command, passed, host }] of record.checks.entries()) {
    const output = passed ? '' : await checkOutput(run, dir, record, index);
    entries.push({ type: 'check', text: command, passed, output, host });
  }
  const { summary, verdict, commit, notes } = record.facts;
  return [...entries, { type: 'verdict', text: summary, verdict, ...setAsideMark(record.facts), commit, notes }];
}

export function openLog({ dir, assignment }: StoredIteration): Reader<LogEvent[]> {
  const { phase, iteration, task, lane } = assignment;
  const run = Run.open(assignment);
  const cwd = folderOf(run, lane);
  const events = (entries: Entry[]): LogEvent[] =>
    entries.map((entry) => ({ phase, iteration, ...entry, text: run.redact(entry.text) }));
  const calls = CALL_ROLES.map((role) => ({
    role,
    dir: callDirOf(dir, role),
    log: null as CallLog | null,
    host: null as string | null,
    over: false,
  }));
  let begun = false;

  return async function* (record) {
    if (!begun) yield events([{ type: 'start', text: task.title }]);
    begun = true;
    for (const call of calls.filter(({ over }) => !over)) {
      call.log ??= CallLog.open(call.dir, cwd);
      if (!call.log) continue;
      call.over = record !== null || existsSync(join(call.dir, 'result.json'));
      if (!call.host && (call.host = readText(join(call.dir, HOST_FILE))))
        yield events([{ type: 'host', role: call.role, text: call.host }]);
      const told = (said: Said[]): LogEvent[] => events(said.map((each) => ({ role: call.role, ...each })));
      for await (const said of call.log.read()) yield told(said);
      if (call.over) yield told(await call.log.finish());
    }
    if (record) yield events(await closingEntries(run, dir, record));
  };
}
