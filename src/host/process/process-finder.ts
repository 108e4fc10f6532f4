// Finds a call's processes on systems that hide a process's environment, and where listing processes means starting a
// program.
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../files.js';
import { withDescendants } from './family.js';
import { readNumber } from './pid-file.js';
import type { Guarded, ProcessHost, ProcessInfo } from './types.js';

/** `startedAt` counts from the Unix epoch. */
export interface Row extends ProcessInfo {
  commandLine: string;
}

export interface ProcessTable {
  read(): Row[];
  /** How long one reading serves those who only ask whether a process still runs. */
  servesMs: number;
  /** Whether a dead leader's pid stays unused while its group has members. */
  hasGroups: boolean;
  /** Whether a row is the process that a pid file was written for. */
  isOnFile(row: Row, guarded: Guarded, who: 'guard' | 'child'): boolean;
  /** Which of `pids` have one of `files` as their output. */
  writersOf(files: string[], pids: number[]): number[];
}

interface Sighting {
  pid: number;
  startedAt: number;
  /** A process that it left behind was born by then. */
  until: number;
}

/** Start times are whole seconds, and some file systems round too. */
export const ROUNDING_SECONDS = 2;
/** Holds the processes that were last seen in a call, for the next look, worker or reaper. */
const TREE_FILE = 'tree';

const now = (): number => Date.now() / 1000;
export const writtenAt = (path: string): number => (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) / 1000;

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function readSightings(dir: string, { pidFiles }: Guarded): Sighting[] {
  const lines = (readText(join(dir, TREE_FILE)) ?? '').matchAll(/^(\d+) (\S+) (\S+)\n/gm);
  const noted = [...lines].map(([, pid, startedAt, until]) => ({
    pid: Number(pid),
    startedAt: Number(startedAt),
    until: Number(until),
  }));
  // A short command and its supervisor are never seen. Their own files say when they lived.
  const until = writtenAt(join(dir, 'exit')) + ROUNDING_SECONDS;
  const onFile = Object.values(pidFiles).flatMap((file) => {
    const pid = readNumber(file);
    return pid === null ? [] : { pid, startedAt: writtenAt(file) - ROUNDING_SECONDS, until };
  });
  return [...onFile, ...noted];
}

function writeSightings(dir: string, sightings: Sighting[]): void {
  const lines = sightings.map(({ pid, startedAt, until }) => `${pid} ${startedAt} ${until}\n`);
  try {
    writeFileSync(join(dir, TREE_FILE), lines.join(''));
  } catch {
    // A full disk must not keep a call from being ended.
  }
}

export class ProcessFinder implements Pick<ProcessHost, 'now' | 'list' | 'birthOf' | 'find' | 'watchTree' | 'treeOf'> {
  private rows: Row[] = [];
  private readAtMs = -Infinity;
  /** The calls whose processes were noted from the latest reading. */
  private readonly noted = new Set<string>();

  constructor(private readonly table: ProcessTable) {}

  readonly now = now;

  readonly list = (): Row[] => {
    this.rows = this.table.read();
    this.readAtMs = performance.now();
    this.noted.clear();
    return this.rows;
  };

  readonly recent = (): Row[] => (performance.now() - this.readAtMs < this.table.servesMs ? this.rows : this.list());

  readonly birthOf = (pid: number): string | null => {
    const row = this.lookUp(pid, () => true);
    return row && String(row.startedAt);
  };

  readonly find = (guarded: Guarded, who: 'guard' | 'child'): number | null => {
    const pid = readNumber(guarded.pidFiles[who]);
    return pid === null ? null : (this.lookUp(pid, (row) => this.table.isOnFile(row, guarded, who))?.pid ?? null);
  };

  readonly watchTree = (dir: string, call: Guarded): void => {
    const rows = this.recent();
    if (!this.noted.has(dir)) this.noteTree(dir, call, rows, []);
    this.noted.add(dir);
  };

  readonly treeOf = (dir: string, call: Guarded): (() => number[]) => {
    let writers: Row[] | undefined;
    return () => {
      const rows = this.list();
      const orphans = writers ? [] : (writers = this.orphansWritingTo(dir, call, rows));
      return this.noteTree(dir, call, rows, orphans).map(({ pid }) => pid);
    };
  };

  private lookUp(pid: number, accept: (row: Row) => boolean): Row | null {
    if (!(pid > 0) || !exists(pid)) return null;
    const isWanted = (row: Row): boolean => row.pid === pid && accept(row);
    const earlier = this.rows;
    return this.recent().find(isWanted) ?? (this.rows === earlier ? this.list().find(isWanted) : null) ?? null;
  }

  /** A process that left its parent and its group between two looks may still have the call's output open. */
  private orphansWritingTo(dir: string, { pidFiles }: Guarded, rows: Row[]): Row[] {
    const bornAfter = writtenAt(pidFiles.guard) - ROUNDING_SECONDS;
    const orphans = rows.filter(({ parent, startedAt }) => parent === 1 && startedAt >= bornAfter);
    const files = ['stdout', 'stderr'].map((name) => join(dir, name));
    const writers = this.table.writersOf(
      files,
      orphans.map(({ pid }) => pid),
    );
    return orphans.filter(({ pid }) => writers.includes(pid));
  }

  private noteTree(dir: string, call: Guarded, all: Row[], orphans: Row[]): Row[] {
    const rows = all.filter(({ pid }) => pid !== process.pid);
    const sightings = readSightings(dir, call);
    const live = new Set(all.map(({ pid }) => pid));
    const ended = sightings.filter(({ pid }) => !live.has(pid));
    // A group outlives its leader. One that began long after the leader was last seen is someone else's.
    const wasLeftBy = ({ group, startedAt }: Row, leader: Sighting): boolean =>
      group === leader.pid && startedAt >= leader.startedAt && startedAt <= leader.until;
    const [guard, child] = [readNumber(call.pidFiles.guard), readNumber(call.pidFiles.child)];
    const isKnown = (row: Row): boolean =>
      (row.pid === guard && this.table.isOnFile(row, call, 'guard')) ||
      (row.pid === child && this.table.isOnFile(row, call, 'child')) ||
      sightings.some(({ pid, startedAt }) => pid === row.pid && startedAt === row.startedAt) ||
      ended.some((leader) => wasLeftBy(row, leader));
    const tree = withDescendants([...rows.filter(isKnown), ...orphans], rows);
    const leaders = ended.filter(({ pid }) => tree.some(({ group }) => group === pid));
    const until = now() + this.table.servesMs / 1000 + ROUNDING_SECONDS;
    const renewed = [...(this.table.hasGroups ? leaders : []), ...tree];
    const seen = new Map(renewed.map(({ pid, startedAt }) => [pid, { pid, startedAt, until }]));
    if (seen.size > 0) writeSightings(dir, [...seen.values()]);
    return tree;
  }
}
