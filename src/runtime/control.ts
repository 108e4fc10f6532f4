// Brings the local runtime up and takes it down.
import { randomInt } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { DiskFullError, isDiskFull } from '../host/disk-full.js';
import { readSlice, sizeOf, writePrivate } from '../host/files.js';
import { homePath } from '../host/home.js';
import { installId } from '../host/install.js';
import { acquireLock } from '../host/lock.js';
import { writeRecord } from '../host/records.js';
import { RalphError } from '../loop/errors.js';
import { ensureServerBinary, serverAt } from './binary.js';
import { beginDatabase, databasePath, findDamage, recordMaker, setAsideDatabase, type Server } from './database.js';
import { serverCommand, startPart, stopPart, workerCommand } from './parts.js';
import { isUp, pidOf, READY_FILE, readInstall, readPorts, runtimePath, type Part, type Ports } from './state.js';

type Say = (line: string) => void;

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

const stopParts = (): Promise<unknown> => Promise.all(PARTS.map(stopPart));

/** Returns whether the runtime is up. It is not, if the server finds its database damaged. */
async function awaitReady(logSizes: number[]): Promise<boolean> {
  for (const untilMs = Date.now() + START_TIMEOUT_MS; !findDamage(); await sleep(25)) {
    if (isUp()) return true;
    const logs = PARTS.map((part, index) => ({
      part,
      text: readSlice(runtimePath(`${part}.log`), logSizes[index] ?? 0, 100_000),
    }));
    const crashing = logs.find(({ text }) => text.split('ended with status').length > MOST_CRASHES);
    if (!crashing && Date.now() < untilMs) continue;
    const { part, text } = crashing ?? logs.find((log) => log.text) ?? { part: 'server', text: '' };
    await stopParts();
    throw new RalphError(
      `The local ${part} did not start. The end of ${runtimePath(`${part}.log`)}:\n${text.slice(-800)}`,
    );
  }
  return false;
}

async function startMissing(env: NodeJS.ProcessEnv, say: Say): Promise<boolean> {
  const damage = findDamage();
  if (damage) {
    await stopParts();
    say(setAsideDatabase(damage));
  }
  let server: Server | undefined;
  if (!pidOf('server', 'keeper')) {
    server = serverAt(await ensureServerBinary(env, say), env);
    say('Starting the local runtime…');
    await stopParts();
    if (!existsSync(databasePath())) beginDatabase(server);
    startPart('server', serverCommand(server.path, await choosePorts()), env);
  }
  const outdated = readInstall() !== installId();
  if (outdated || !pidOf('worker', 'keeper')) {
    if (outdated && pidOf('worker')) say('Replacing the worker of another install…');
    await stopPart('worker');
    rmSync(runtimePath(READY_FILE), { force: true });
    writeRecord(runtimePath('install.json'), installId());
    startPart('worker', workerCommand(), env);
  }
  const isReady = await awaitReady(PARTS.map((part) => sizeOf(runtimePath(`${part}.log`))));
  if (isReady && server) recordMaker(server);
  return isReady;
}

/** Starts whatever is missing, and replaces a worker from another install. Any number of callers get one runtime. */
export async function runtimeUp(env: NodeJS.ProcessEnv, say: Say): Promise<void> {
  const release = await acquireLock(runtimePath('lock'));
  try {
    // Writing this fails on a full disk before anything is stopped. Parts that run carry on once there is room.
    writePrivate(runtimePath('starting'), `${process.pid}\n`);
    for (const name of ['starting', 'down']) rmSync(runtimePath(name), { force: true });
    if ((await startMissing(env, say)) || (await startMissing(env, say))) return;
    await stopParts();
    throw new RalphError(`A new ${databasePath()} was damaged at once. Check its disk, or set RALPH_HOME to another.`);
  } catch (cause) {
    if (!isDiskFull(cause)) throw cause;
    throw new DiskFullError(`The disk of ${homePath()} is full. Make room on it, and loops go on.`, { cause });
  } finally {
    release();
  }
}

/** Loops keep their place, and a running agent call goes on under its supervisor. */
export async function runtimeDown(): Promise<void> {
  const release = await acquireLock(runtimePath('lock'));
  try {
    writePrivate(runtimePath('down'), '');
    await stopParts();
  } finally {
    release();
  }
}
