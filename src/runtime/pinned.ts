// Installs the version of the Temporal CLI that ralph-client is tested with.
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { retryWhileBusy } from '../host/busy-files.js';
import { downloadChecked } from '../host/download.js';
import { makePrivateDir } from '../host/files.js';
import { cachePath } from '../host/home.js';
import { findProgram } from '../host/install.js';
import { acquireLock } from '../host/lock.js';
import { system } from '../host/system.js';
import { messageOf } from '../loop/errors.js';
import { clip, formatDuration, oneLine } from '../loop/format.js';

type Say = (line: string) => void;

/** A server sets up its SQLite schema only in a new file, so a change of version needs a tested upgrade. */
export const PINNED = { cli: '1.7.0', server: '1.31' };
const PROGRAM = `temporal${system.executableSuffix}`;
const PROGRESS_EVERY_MS = 5000;

export const pinnedPath = (): string => cachePath(`temporal-${PINNED.cli}${system.executableSuffix}`);

/** Null without a conda, or if it fails. */
async function installWithConda(dir: string, env: NodeJS.ProcessEnv, say: Say): Promise<string | null> {
  const conda = ['micromamba', 'mamba', 'conda'].map((name) => findProgram(name, env)).find(Boolean);
  if (!conda) return null;
  say(`Installing Temporal ${PINNED.cli} from conda-forge. This happens once.`);
  const prefix = join(dir, 'env');
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  const options = { env, extendEnv: false, stdin: 'ignore', reject: false } as const;
  const { failed, stderr } = await execa(conda, [...args, `temporalio-cli=${PINNED.cli}`], options);
  const binary = ['bin', 'Library/bin'].map((folder) => join(prefix, folder, PROGRAM)).find((path) => existsSync(path));
  if (!failed && binary) return binary;
  say(`${conda} failed: ${clip(oneLine(stderr), 300)}`);
  return null;
}

async function download(dir: string, env: NodeJS.ProcessEnv, say: Say): Promise<string> {
  say(`Installing Temporal ${PINNED.cli} from temporal.download. This happens once.`);
  const arch = process.arch === 'x64' ? 'amd64' : process.arch;
  await downloadChecked({
    url: `https://temporal.download/cli/archive/v${PINNED.cli}?platform=${system.name}&arch=${arch}`,
    checksumsUrl: `https://github.com/temporalio/cli/releases/download/v${PINNED.cli}/checksums.txt`,
    path: join(dir, 'archive'),
    env,
    onRetry: (error) => say(`The download failed, and is tried again: ${messageOf(error)}`),
  });
  await execa(system.tar, ['-xf', 'archive', PROGRAM], { cwd: dir });
  return join(dir, PROGRAM);
}

export async function installPinned(env: NodeJS.ProcessEnv, say: Say): Promise<void> {
  const release = await acquireLock(cachePath('install-lock'), () => say('Waiting for another install of Temporal…'));
  const dir = cachePath('installing');
  const beganMs = Date.now();
  const timer = setInterval(
    () => say(`Still installing (${formatDuration(Date.now() - beganMs)})…`),
    PROGRESS_EVERY_MS,
  );
  try {
    if (findProgram(pinnedPath(), env)) return;
    rmSync(dir, { recursive: true, force: true });
    makePrivateDir(dir);
    const binary = (await installWithConda(dir, env, say)) ?? (await download(dir, env, say));
    retryWhileBusy(() => renameSync(binary, pinnedPath()));
  } finally {
    clearInterval(timer);
    rmSync(dir, { recursive: true, force: true });
    release();
  }
}
