// Brings the local runtime up and takes it down.
import { randomInt } from 'node:crypto';
import { rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { readSlice, sizeOf, writePrivate } from '../../host/files.js';
import { installId } from '../../host/install.js';
import { acquireLock } from '../../host/lock.js';
import { readRecord, writeRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import { ensureServerBinary } from './binary.js';
import { serverCommand, startPart, stopPart, workerCommand } from './parts.js';
import { isUp, pidOf, READY_FILE, readPorts, runtimePath, type Part, type Ports } from './state.js';

const START_TIMEOUT_MS = 90_000;
const MOST_CRASHES = 3;
const PARTS: Part[] = ['worker', 'server'];

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer().once('error', () => resolve(false));
    probe.listen(port, '127.0.0.1', () => probe.close(() => resolve(true)));
  });
}

/** The same ports as last time where they are free. New ones lie below the range that outgoing connections use. */
async function choosePorts(): Promise<Ports> {
  for (let ports = readPorts(); ; ports = null) {
    const grpc = randomInt(10_000, 16_000) * 2;
    ports ??= { grpc, ui: grpc + 1 };
    if ((await isFree(ports.grpc)) && (await isFree(ports.ui))) return writeRecord(runtimePath('ports.json'), ports);
  }
}

async function awaitReady(logSizes: number[]): Promise<void> {
  for (const untilMs = Date.now() + START_TIMEOUT_MS; !isUp(); await sleep(25)) {
    const logs = PARTS.map((part, index) => ({
      part,
      text: readSlice(runtimePath(`${part}.log`), logSizes[index] ?? 0, 100_000),
    }));
    const crashing = logs.find(({ text }) => text.split('ended with status').length > MOST_CRASHES);
    if (!crashing && Date.now() < untilMs) continue;
    const { part, text } = crashing ?? logs.find((log) => log.text) ?? { part: 'server', text: '' };
    for (const each of PARTS) await stopPart(each);
    throw new RalphError(
      `The local ${part} did not start. The end of ${runtimePath(`${part}.log`)}:\n${text.slice(-800)}`,
    );
  }
}

/** Starts whatever is missing, and replaces a worker from another install. Any number of callers get one runtime. */
export async function runtimeUp(env: NodeJS.ProcessEnv, say: (line: string) => void): Promise<void> {
  const release = await acquireLock(runtimePath('lock'));
  try {
    rmSync(runtimePath('down'), { force: true });
    if (!pidOf('server', 'keeper')) {
      const binary = await ensureServerBinary(env, say);
      say('Starting the local runtime…');
      for (const part of PARTS) await stopPart(part);
      startPart('server', serverCommand(binary, await choosePorts()), env);
    }
    const outdated = readRecord<string>(runtimePath('install.json')) !== installId();
    if (outdated || !pidOf('worker', 'keeper')) {
      if (outdated && pidOf('worker')) say('Replacing the worker of another install…');
      await stopPart('worker');
      rmSync(runtimePath(READY_FILE), { force: true });
      writeRecord(runtimePath('install.json'), installId());
      startPart('worker', workerCommand(), env);
    }
    await awaitReady(PARTS.map((part) => sizeOf(runtimePath(`${part}.log`))));
  } finally {
    release();
  }
}

/** Loops keep their place, and a running agent call goes on under its supervisor. */
export async function runtimeDown(): Promise<void> {
  const release = await acquireLock(runtimePath('lock'));
  try {
    writePrivate(runtimePath('down'), '');
    await Promise.all(PARTS.map(stopPart));
  } finally {
    release();
  }
}
