import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { livePid, markerOf, readNumber } from './call-folder.js';
import { hasMarker, listProcesses, signalAll } from './table.js';

const TERM_AFTER_MS = 5000;
const KILL_AFTER_MS = 10_000;
const STRAY_GRACE_MS = 200;
/** A process stuck in the kernel outlives even SIGKILL; it can run no more code. */
const GIVE_UP_MS = 5000;

/**
 * Agents run shell commands in sessions of their own, so a call's processes are found by their inherited marker.
 * Those that cleared their environment are found through their parent or group, and remembered in `seen`.
 */
function findTree(dir: string, seen: Map<number, number>): number[] {
  const bornAfter = readNumber(join(dir, 'uptime')) ?? 0;
  const younger = listProcesses().filter(({ pid, startedAt }) => startedAt >= bornAfter && pid !== process.pid);
  const marked = younger.filter(({ pid, startedAt }) => seen.get(pid) === startedAt || hasMarker(pid, markerOf(dir)));
  const tree = new Set(marked.map(({ pid }) => pid));
  for (let size = 0; size < tree.size;) {
    size = tree.size;
    for (const { pid, parent, group } of younger) if (tree.has(parent) || tree.has(group)) tree.add(pid);
  }
  for (const { pid, startedAt } of younger) if (tree.has(pid)) seen.set(pid, startedAt);
  // The supervisor is spared, so that it records the exit status.
  const supervisor = readNumber(join(dir, 'supervisor.pid'));
  return [...tree].filter((pid) => pid !== supervisor);
}

async function waitWhile(condition: () => boolean, timeoutMs: number): Promise<boolean> {
  for (const until = Date.now() + timeoutMs; condition(); await sleep(20)) if (Date.now() >= until) return false;
  return true;
}

/** Ends whatever is left of a call, and returns when it is gone. */
export async function endTree(dir: string): Promise<void> {
  const seen = new Map<number, number>();
  const signal = (name: NodeJS.Signals): boolean => {
    const pids = findTree(dir, seen);
    signalAll(pids, name);
    return pids.length > 0;
  };
  const commandRuns = (): boolean => livePid(dir, 'command') !== null;
  if (commandRuns()) {
    // SIGINT comes first because it is the one signal after which Claude still reports its cost.
    signal('SIGINT');
    if (!(await waitWhile(commandRuns, TERM_AFTER_MS)) && signal('SIGTERM')) {
      await waitWhile(commandRuns, KILL_AFTER_MS - TERM_AFTER_MS);
    }
  }
  if (!signal('SIGTERM')) return;
  await waitWhile(() => findTree(dir, seen).length > 0, STRAY_GRACE_MS);
  await waitWhile(() => signal('SIGKILL'), GIVE_UP_MS);
}
