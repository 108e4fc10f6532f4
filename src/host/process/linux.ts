// Linux tells all through /proc, so a process is known by a marker in the environment that it inherited.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { withDescendants } from './family.js';
import { tryLinkLock } from './link-lock.js';
import { readNumber } from './pid-file.js';
import { SHELL_GUARDS } from './shell-guard.js';
import { runDetachedFromShell, startFromShell } from './shell-pool.js';
import type { ProcessHost, ProcessInfo } from './types.js';

const TICKS_PER_SECOND = 100;

/** A process may end, or be someone else's, at any point. */
function readProc(path: string, read: (path: string, encoding: 'utf8') => string = readFileSync): string {
  try {
    return read(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

function infoOf(pid: number): ProcessInfo | null {
  const stat = readProc(`${pid}/stat`);
  // The name stands in parentheses and may itself hold spaces and parentheses.
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ');
  if (!stat || fields[0] === 'Z') return null;
  const name = stat.slice(stat.indexOf('(') + 1, nameEnd);
  const startedAt = Number(fields[19]) / TICKS_PER_SECOND;
  return { pid, parent: Number(fields[1]), group: Number(fields[2]), name, startedAt };
}

const list = (): ProcessInfo[] =>
  readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && infoOf(Number(name))) || []);

const hasMarker = (pid: number, marker: string): boolean => `\0${readProc(`${pid}/environ`)}`.includes(`\0${marker}\0`);

export const linuxHost: ProcessHost = {
  ...SHELL_GUARDS,
  startShort: startFromShell,
  runDetached: runDetachedFromShell,
  stayAwakeCommand: ['systemd-inhibit', '--what=idle:sleep', '--who=ralph-client', '--why=A loop is working', 'cat'],
  now: uptime,
  list,

  detailsOf: (pids) =>
    pids.map((pid) => ({
      pid,
      commandLine: readProc(`${pid}/cmdline`).replaceAll('\0', ' '),
      workingDir: readProc(`${pid}/cwd`, readlinkSync) || null,
    })),

  birthOf(pid) {
    const info = infoOf(pid);
    return info && `${readProc('sys/kernel/random/boot_id').trim()}:${info.startedAt}`;
  },

  find({ pidFiles, marker }, who) {
    const pid = readNumber(pidFiles[who]);
    return pid !== null && hasMarker(pid, marker) ? pid : null;
  },

  tryLock: (dir) => tryLinkLock(dir, linuxHost.birthOf),

  watchTree() {},

  // Processes that cleared their environment are found through their parent or group, and then remembered.
  treeOf(dir, { marker }) {
    const seen = new Map<number, number>();
    return () => {
      const bornAfter = readNumber(join(dir, 'uptime')) ?? 0;
      const younger = list().filter(({ pid, startedAt }) => startedAt >= bornAfter && pid !== process.pid);
      const marked = younger.filter(({ pid, startedAt }) => seen.get(pid) === startedAt || hasMarker(pid, marker));
      const tree = withDescendants(marked, younger);
      for (const { pid, startedAt } of tree) seen.set(pid, startedAt);
      return tree.map(({ pid }) => pid);
    };
  },
};
