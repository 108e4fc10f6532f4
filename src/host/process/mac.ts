// macOS has no /proc, and hides the environment of its own programs, /bin/sh among them. It has ps and lsof.
import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { unlessMissing } from '../files.js';
import { tryLinkLock } from './link-lock.js';
import { readNumber } from './pid-file.js';
import { runDetached, startProgram } from './program.js';
import { SHELL_GUARDS } from './shell-guard.js';
import { ROUNDING_SECONDS, ProcessFinder, writtenAt, type Row } from './process-finder.js';
import type { Guarded, ProcessHost } from './types.js';

const COLUMNS = ['pid', 'ppid', 'pgid', 'stat', 'lstart', 'ucomm', 'command'].flatMap((name) => ['-o', `${name}=`]);
const ROW = /^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +\w+ (\w+ +\d+ [\d:]+ \d+) +(\S+) *(.*)$/gm;
/** Start times are printed in the caller's language and zone, and other characters are escaped without UTF-8. */
const PLAIN = { LC_TIME: 'C', LC_CTYPE: 'UTF-8', TZ: 'UTC0' };
/** lsof can hang on a network folder that is gone. */
const LSOF_TIMEOUT_MS = 5000;

function parsePs(text: string): Row[] {
  return [...text.matchAll(ROW)].map(([, pid, parent, group, started, name = '', commandLine = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    name,
    commandLine,
    startedAt: Date.parse(`${started} UTC`) / 1000,
  }));
}

/** A process that took over a pid was born after the pid was written down. */
function isOnFile(row: Row, { script, pidFiles }: Guarded, who: 'guard' | 'child'): boolean {
  if (row.pid !== readNumber(pidFiles[who]) || row.startedAt > writtenAt(pidFiles[who]) + ROUNDING_SECONDS)
    return false;
  if (who === 'guard') return row.commandLine.includes(`${script}.`);
  const guard = readNumber(pidFiles.guard);
  return row.pid !== guard && (row.parent === guard || row.group === guard);
}

/** `tools` is a folder with programs to use in place of the system's. */
export function macHost(tools?: string): ProcessHost {
  const program = (path: string): string => (tools ? join(tools, basename(path)) : path);
  const options = { encoding: 'utf8', env: PLAIN, maxBuffer: 2 ** 27 } as const;

  function read(): Row[] {
    const { pid, stdout, stderr, error, status, signal } = spawnSync(
      program('/bin/ps'),
      ['-axww', ...COLUMNS],
      options,
    );
    // It shares our process group, and with it the signals that are meant for us.
    if (signal === 'SIGTERM' || signal === 'SIGINT') return read();
    const rows = status === 0 ? parsePs(stdout).filter((row) => row.pid !== pid) : [];
    // An empty table would say that every call has ended and every lock is free.
    if (rows.length === 0) throw new Error(`ps listed no process: ${error?.message ?? stderr}`);
    return rows;
  }

  function openFiles(pids: number[], descriptors: string): { pid: number; path: string }[] {
    if (pids.length === 0) return [];
    const args = ['-nPwa', '-p', pids.join(','), '-d', descriptors, '-Fpn'];
    const { stdout } = spawnSync(program('/usr/sbin/lsof'), args, { ...options, timeout: LSOF_TIMEOUT_MS });
    return (stdout ?? '')
      .split(/^p/m)
      .flatMap((part) => [...part.matchAll(/^n(.*)/gm)].map(([, path = '']) => ({ pid: parseInt(part), path })));
  }

  function writersOf(files: string[], pids: number[]): number[] {
    const real = files.map((file) => unlessMissing(() => realpathSync(file)));
    return openFiles(pids, '1,2').flatMap(({ pid, path }) => (real.includes(path) ? pid : []));
  }

  const { recent, ...finder } = new ProcessFinder({ read, isOnFile, writersOf, hasGroups: true, servesMs: 1000 });
  return {
    ...finder,
    ...SHELL_GUARDS,
    startShort: startProgram,
    runDetached,
    stayAwakeCommand: [program('/usr/bin/caffeinate'), '-i', 'cat'],
    tryLock: (dir) => tryLinkLock(dir, finder.birthOf),
    detailsOf(pids) {
      const dirs = openFiles(pids, 'cwd');
      return pids.map((pid) => ({
        pid,
        commandLine: recent().find((row) => row.pid === pid)?.commandLine ?? '',
        workingDir: dirs.find((each) => each.pid === pid)?.path ?? null,
      }));
    },
  };
}
