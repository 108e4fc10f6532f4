// The local runtime's worker process.
import { dirname } from 'node:path';
import type { Cluster } from '../activities/cluster.js';
import { whenThereIsRoom } from '../host/disk-full.js';
import { acquireLock } from '../host/lock.js';
import { processHost } from '../host/process/host.js';
import { signalAll } from '../host/process/table.js';
import { writeRecord } from '../host/records.js';
import { commandLockPath, removeRuntimeFolder, endRunningCalls } from '../runtime/ephemeral.js';
import { stopPart } from '../runtime/parts.js';
import {
  addressOf,
  isEphemeral,
  PART_VARIABLE,
  pidOf,
  READY_FILE,
  readPorts,
  runtimePath,
  useRuntime,
} from '../runtime/state.js';
import { serve } from './serve.js';
import { localTarget } from '../runtime/target.js';

/** A command that was killed cannot take its runtime down. */
async function endWithCommand(cluster: Cluster): Promise<void> {
  await acquireLock(commandLockPath());
  await endRunningCalls(cluster);
  await stopPart('server');
  const keeper = pidOf('worker', 'keeper');
  try {
    removeRuntimeFolder();
  } finally {
    // Windows keeps the files that the keeper has open. The next start in this checkout clears them.
    if (keeper) signalAll([processHost.withItsChild(keeper)], 'SIGKILL');
    process.exit();
  }
}

// A log that cannot be written, as on a full disk, is no reason to end.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const prefix = process.env[PART_VARIABLE];
useRuntime(prefix ? dirname(prefix) : null);
const ports = readPorts();
if (!ports) throw new Error('The runtime has no server.');
await serve(localTarget(addressOf(ports)), {
  patienceMs: Infinity,
  say: console.log,
  onReady(cluster) {
    void whenThereIsRoom(() => writeRecord(runtimePath(READY_FILE), process.pid));
    if (isEphemeral()) void endWithCommand(cluster);
  },
});
