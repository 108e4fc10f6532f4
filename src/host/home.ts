import { spawnSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { closeSync, fsyncSync, linkSync, openSync, rmSync, statSync } from 'node:fs';
import { homedir, hostname, userInfo } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { replaceFile } from './busy-files.js';
import { listNames, makePrivateDir, readText } from './files.js';
import { canonicalPath, isInFolder } from './paths.js';
import { IS_WINDOWS, windowsProgram } from './system.js';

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

export function slug(text: string): string {
  const words = text
    .normalize('NFKD')
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ['project'];
  return words.join('-').slice(0, 32);
}

/** Windows ignores modes. A folder in the user's profile is private already; any other gets its own access list. */
function makePrivateHome(): void {
  const home = makePrivateDir(homePath());
  if (!IS_WINDOWS || isInFolder(home, homedir())) return;
  const system = '*S-1-5-18';
  const grants = [userInfo().username, system].flatMap((who) => ['/grant:r', `${who}:(OI)(CI)F`]);
  // It fails only on a file system that has no such lists.
  spawnSync(windowsProgram('icacls.exe'), [home, '/inheritance:r', ...grants], { stdio: 'ignore', windowsHide: true });
}

/** Of two processes that race to make a file, the first link wins. */
function create(path: string, text: string): void {
  const draft = `${path}.${process.pid}`;
  makePrivateHome();
  replaceFile(draft, text, { mode: 0o600 });
  try {
    linkSync(draft, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
  // Windows cannot sync a folder, and journals it anyway.
  if (IS_WINDOWS) return;
  const folder = openSync(dirname(path), 'r');
  fsyncSync(folder);
  closeSync(folder);
}

/** Reads a value that is made once for each home. */
function constant(name: string, make: () => string): string {
  const path = homePath(name);
  const known = readText(path)?.replaceAll('\0', '').trim();
  if (known) return known;
  if (known === undefined) create(path, `${make()}\n`);
  // A power cut emptied it. All who find it so agree on the new value through a second file.
  else replaceFile(path, `${constant(`${name}.restored`, make)}\n`, { mode: 0o600 });
  return constant(name, make);
}

/** Each checkout's folder is named after its loop, which ends in the name that this home had. */
function earlierHostName(): string | undefined {
  const changedAtMs = (loop: string): number => statSync(homePath('checkouts', loop)).mtimeMs;
  const loops = listNames(homePath('checkouts')).filter((name) => LOOP_NAME.test(name));
  return loops.sort((a, b) => changedAtMs(b) - changedAtMs(a))[0]?.split('@')[1];
}

/** This home's name on a cluster. It stays the same when the machine is renamed. */
export function hostName(): string {
  const fresh = (): string => `${slug(hostname().split('.')[0] ?? '')}-${randomBytes(3).toString('hex')}`;
  return constant('host', () => earlierHostName() ?? fresh());
}

/** The secret that lets a client do more than stop and pause. */
export function homeKey(): string {
  return constant('key', () => randomBytes(32).toString('hex'));
}

/** A checkout's loop name, which is its workflow id: `project-hash@host`. */
export function loopNameOf(dir: string): string {
  const real = canonicalPath(dir);
  return `${slug(basename(real))}-${shortHash(real)}@${hostName()}`;
}

export const LOOP_NAME = /^[a-z0-9-]+@[a-z0-9-]+$/;

/** The task queue of the host that a loop name or host name points to. */
export function taskQueueOf(name: string): string {
  return `ralph-${name.slice(name.indexOf('@') + 1)}`;
}
