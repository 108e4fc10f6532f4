// Facts about this machine's processes: from /proc on Linux, from ps elsewhere.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  name: string;
  /** Seconds after boot; Infinity where unknown. */
  startedAt: number;
}

const HAS_PROC = process.platform === 'linux';
const TICKS_PER_SECOND = 100;

/** A process may end, or be someone else's, at any point. */
function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

function ps(...args: string[]): string {
  return spawnSync('/bin/ps', args, { encoding: 'utf8', maxBuffer: 2 ** 26 }).stdout;
}

function procInfo(pid: number): ProcessInfo | null {
  const stat = readProc(`${pid}/stat`);
  // The name stands in parentheses and may itself hold spaces and parentheses.
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ');
  if (!stat || fields[0] === 'Z') return null;
  const name = stat.slice(stat.indexOf('(') + 1, nameEnd);
  const startedAt = Number(fields[19]) / TICKS_PER_SECOND;
  return { pid, parent: Number(fields[1]), group: Number(fields[2]), name, startedAt };
}

/** Every live process; zombies are left out. */
export function listProcesses(): ProcessInfo[] {
  if (HAS_PROC) return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && procInfo(Number(name))) || []);
  return ps('-axco', 'pid=,ppid=,pgid=,stat=,comm=')
    .split('\n')
    .flatMap((line) => {
      const [pid, parent, group, state, name = ''] = line.trim().split(/\s+/);
      if (!state || state.startsWith('Z')) return [];
      return { pid: Number(pid), parent: Number(parent), group: Number(group), name, startedAt: Infinity };
    });
}

/** Tells a process from any other that has had or will have its pid; null when there is none. */
export function birthOf(pid: number): string | null {
  if (!HAS_PROC) return ps('-o', 'lstart=', '-p', String(pid)).trim() || null;
  const info = procInfo(pid);
  return info && `${readProc('sys/kernel/random/boot_id').trim()}:${info.startedAt}`;
}

/** Whether the process was started with `marker` (`NAME=value`) in its environment. A reused pid never was. */
export function hasMarker(pid: number, marker: string): boolean {
  if (HAS_PROC) return `\0${readProc(`${pid}/environ`)}`.includes(`\0${marker}\0`);
  return `${ps('-wwE', '-o', 'command=', '-p', String(pid)).trim()} `.includes(` ${marker} `);
}

/** Null where the system does not say. */
export function workingDirOf(pid: number): string | null {
  try {
    return readlinkSync(`/proc/${pid}/cwd`);
  } catch {
    return null;
  }
}

export function signalAll(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It ended in the meantime.
    }
  }
}
