// Finds the Temporal CLI, which holds the server, or installs a pinned version of it.
import { createWriteStream, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { execa } from 'execa';
import { makePrivateDir } from '../../host/files.js';
import { cachePath } from '../../host/home.js';
import { findProgram } from '../../host/install.js';
import { acquireLock } from '../../host/lock.js';
import { messageOf, RalphError } from '../../loop/errors.js';
import { formatDuration } from '../../loop/format.js';

/** The server sets up its SQLite schema only in a new file, so a change of version needs a tested upgrade. */
const VERSION = '1.7.0';
const PROGRESS_EVERY_MS = 5000;

const cachedBinary = (): string => cachePath(`temporal-${VERSION}`);

export function findServerBinary(env: NodeJS.ProcessEnv): string | null {
  if (!env.RALPH_TEMPORAL_BIN) return findProgram('temporal', env) ?? findProgram(cachedBinary(), env);
  const given = findProgram(env.RALPH_TEMPORAL_BIN, env);
  if (!given) throw new RalphError(`RALPH_TEMPORAL_BIN: ${env.RALPH_TEMPORAL_BIN} is not an executable file.`);
  return given;
}

async function installWithConda(conda: string, dir: string, env: NodeJS.ProcessEnv): Promise<string> {
  const prefix = join(dir, 'env');
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  await execa(conda, [...args, `temporalio-cli=${VERSION}`], { env, extendEnv: false, stdin: 'ignore' });
  return join(prefix, 'bin/temporal');
}

async function download(dir: string): Promise<string> {
  const arch = process.arch === 'x64' ? 'amd64' : process.arch;
  const url = `https://temporal.download/cli/archive/v${VERSION}?platform=${process.platform}&arch=${arch}`;
  const { ok, status, body } = await fetch(url);
  if (!ok || !body) throw new Error(`${url} answered ${status}`);
  await pipeline(body, createWriteStream(join(dir, 'cli.tar.gz')));
  await execa('tar', ['-xzf', 'cli.tar.gz', 'temporal'], { cwd: dir });
  return join(dir, 'temporal');
}

export async function ensureServerBinary(env: NodeJS.ProcessEnv, say: (line: string) => void): Promise<string> {
  const known = findServerBinary(env);
  if (known) return known;
  const release = await acquireLock(cachePath('install-lock'), () => say('Waiting for another install of Temporal…'));
  const dir = cachePath('installing');
  const beganMs = Date.now();
  const timer = setInterval(
    () => say(`Still installing (${formatDuration(Date.now() - beganMs)})…`),
    PROGRESS_EVERY_MS,
  );
  try {
    if (findServerBinary(env)) return cachedBinary();
    const conda = ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name, env)).find(Boolean);
    say(`Installing Temporal ${VERSION} from ${conda ? 'conda-forge' : 'temporal.download'}. This happens once.`);
    rmSync(dir, { recursive: true, force: true });
    makePrivateDir(dir);
    renameSync(await (conda ? installWithConda(conda, dir, env) : download(dir)), cachedBinary());
    return cachedBinary();
  } catch (cause) {
    const remedy = 'Put the Temporal CLI on PATH as `temporal`, or name it in RALPH_TEMPORAL_BIN.';
    throw new RalphError(`Could not install Temporal: ${messageOf(cause).slice(-500)}\n${remedy}`, { cause });
  } finally {
    clearInterval(timer);
    rmSync(dir, { recursive: true, force: true });
    release();
  }
}
