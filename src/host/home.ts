import { createHash, randomBytes } from 'node:crypto';
import { linkSync, realpathSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { readText, writePrivate } from './files.js';

const PLATFORM = envPaths('ralph-client', { suffix: '' });

/** A path in the folder that holds all state. env-paths files Linux's state folder under `log`. */
export function homePath(...parts: string[]): string {
  return resolve(process.env.RALPH_HOME || (process.platform === 'linux' ? PLATFORM.log : PLATFORM.data), ...parts);
}

export function cachePath(...parts: string[]): string {
  return join(PLATFORM.cache, ...parts);
}

export function shortHash(text: string, length = 6): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}

function slug(text: string): string {
  const words = text
    .normalize('NFKD')
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ['project'];
  return words.join('-').slice(0, 32);
}

/** Reads a value that is made once for each home. Of two processes that race to make it, the first link wins. */
function constant(name: string, make: () => string): string {
  const path = homePath(name);
  const known = readText(path);
  if (known !== null) return known.trim();
  const draft = `${path}.${process.pid}`;
  writePrivate(draft, `${make()}\n`);
  try {
    linkSync(draft, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
  return constant(name, make);
}

/** This home's name on a cluster. It stays the same when the machine is renamed. */
export function hostName(): string {
  return constant('host', () => `${slug(hostname().split('.')[0] ?? '')}-${randomBytes(3).toString('hex')}`);
}

/** The secret that lets a client do more than stop and pause. */
export function homeKey(): string {
  return constant('key', () => randomBytes(32).toString('hex'));
}

/** A checkout's loop name, which is its workflow id: `project-hash@host`. */
export function loopNameOf(dir: string): string {
  const real = realpathSync(dir);
  return `${slug(basename(real))}-${shortHash(real)}@${hostName()}`;
}

export const LOOP_NAME = /^[a-z0-9-]+@[a-z0-9-]+$/;

/** The task queue of the host that a loop name or host name points to. */
export function taskQueueOf(name: string): string {
  return `ralph-${name.slice(name.indexOf('@') + 1)}`;
}
