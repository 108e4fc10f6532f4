// The tests' own view of the process table, which does not go through the code that they test.
import { readdirSync, readFileSync } from 'node:fs';
import { execaSync } from 'execa';

const HAS_PROC = process.platform === 'linux';

function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

const ps = (...args: string[]): string => execaSync('/bin/ps', ['-ww', ...args], { reject: false }).stdout;

/** The words of a process's command line, with spaces between them. */
export const commandLineOf = (pid: number): string =>
  HAS_PROC ? readProc(pid, 'cmdline').replaceAll('\0', ' ') : ps('-o', 'command=', '-p', String(pid));

/** macOS hides the environment of its own programs. Those are known by their arguments, parent or group. */
function processesByPs(home: string, also: RegExp): number[] {
  const rows = ps('-axE', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid=', '-o', 'command=')
    .split('\n')
    .map((line) => ({ line: line.replace('supervise.sh ', 'RALPH_CALL='), ids: line.trim().split(/\s+/, 3) }));
  const found = new Set(rows.filter(({ line }) => line.includes(home) && also.test(line)).map(({ ids }) => ids[0]));
  for (let size = 0; size < found.size;) {
    size = found.size;
    for (const { ids } of rows) if (ids.some((id) => found.has(id))) found.add(ids[0]);
  }
  return [...found].map(Number);
}

/** The live processes that were started for a RALPH_HOME, and whose environment matches `also`. */
export function processesOf(home: string, also: RegExp): number[] {
  if (!HAS_PROC) return processesByPs(home, also);
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  const found = new Set(
    pids.filter((pid) => {
      const environment = readProc(pid, 'environ');
      return environment.includes(`RALPH_HOME=${home}\0`) && also.test(environment);
    }),
  );
  // The worker's open shells have no RALPH_HOME.
  const parents = pids.map((pid) => [pid, Number(/.*\) [^Z] (\d+)/s.exec(readProc(pid, 'stat'))?.[1])]);
  for (let size = 0; size < found.size;) {
    size = found.size;
    for (const [pid, parent] of parents) if (found.has(parent)) found.add(pid);
  }
  return [...found];
}
