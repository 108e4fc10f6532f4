// The runtime of `start --ephemeral`: one for each checkout, beside the home's own, that ends with its command.
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { homePath, shortHash } from '../host/home.js';
import { listLoops } from '../run/store/paths.js';
import { runsOn } from '../run/store/run-record.js';
import { SIGNALS } from '../workflows/messages.js';
import { runtimePath } from './state.js';

/** Long enough for an agent that only SIGKILL ends, and for the notification. */
const WIND_UP_MS = 60_000;

export const ephemeralDir = (checkout: string): string => homePath('ephemeral', shortHash(checkout, 12));

/** The command holds this lock, so whoever gets it next knows that the command is gone. */
export const commandLockPath = (): string => `${runtimePath()}.lock`;

export const removeRuntimeFolder = (dir = runtimePath()): void =>
  rmSync(dir, { recursive: true, force: true, maxRetries: 5 });

/** Stops the runtime's loop and its agent, and waits until its work is put away. */
export async function endRunningCalls({ client, label }: { client: Client; label: string }): Promise<void> {
  const running = (): string[] => listLoops().filter((loop) => runsOn(label, loop).length > 0);
  for (const untilMs = Date.now() + WIND_UP_MS; running().length > 0 && Date.now() < untilMs; await sleep(500)) {
    const stop = (loop: string): Promise<void> => client.workflow.getHandle(loop).signal(SIGNALS.stop, { now: true });
    // The loop may end first, or the server be restarting; the next round tells.
    await client.withDeadline(untilMs, () => Promise.allSettled(running().map(stop)));
  }
}
