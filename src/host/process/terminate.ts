import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { callIn, livePid, RELAYS_INTERRUPT } from './call-folder.js';
import { processHost } from './host.js';
import { readNumber } from './pid-file.js';
import { signalAll } from './table.js';

const TERM_AFTER_MS = 5000;
const KILL_AFTER_MS = 10_000;
const ORPHAN_GRACE_MS = 200;
/** A process stuck in the kernel outlives even SIGKILL; it can run no more code. */
const GIVE_UP_MS = 5000;

async function waitWhile(condition: () => boolean, timeoutMs: number): Promise<boolean> {
  for (const until = Date.now() + timeoutMs; condition(); await sleep(20)) if (Date.now() >= until) return false;
  return true;
}

/** Ends whatever is left of a call, also in sessions of its own as agents make them, and returns when it is gone. */
export async function endTree(dir: string): Promise<void> {
  const call = callIn(dir);
  const tree = processHost.treeOf(dir, call);
  // The supervisor is spared, so that it records the exit status.
  const findTree = (): number[] => tree().filter((pid) => pid !== readNumber(call.pidFiles.guard));
  const signal = (name: NodeJS.Signals): boolean => {
    const pids = findTree();
    signalAll(pids, name);
    return pids.length > 0;
  };
  const commandRuns = (): boolean => livePid(dir, 'command') !== null;
  if (commandRuns()) {
    // SIGINT comes first because it is the one signal after which Claude still reports its cost.
    const relay = existsSync(join(dir, RELAYS_INTERRUPT)) ? livePid(dir, 'command') : null;
    if (relay) signalAll([relay], 'SIGINT');
    else signal('SIGINT');
    if (!(await waitWhile(commandRuns, TERM_AFTER_MS)) && signal('SIGTERM')) {
      await waitWhile(commandRuns, KILL_AFTER_MS - TERM_AFTER_MS);
    }
  }
  if (!signal('SIGTERM')) return;
  await waitWhile(() => findTree().length > 0, ORPHAN_GRACE_MS);
  await waitWhile(() => signal('SIGKILL'), GIVE_UP_MS);
}
