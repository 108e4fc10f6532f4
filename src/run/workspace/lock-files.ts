// Package managers, known by their lock files.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stampOf } from '../../host/stamps.js';

interface PackageManager {
  lockFile: string;
  install: string;
  /** Writes the lock file again from the manifest. */
  relock: string;
}

const MANAGERS: PackageManager[] = [
  { lockFile: 'pnpm-lock.yaml', install: 'pnpm install --frozen-lockfile', relock: 'pnpm install --lockfile-only' },
  { lockFile: 'yarn.lock', install: 'yarn install --frozen-lockfile', relock: 'yarn install' },
  { lockFile: 'bun.lock', install: 'bun install --frozen-lockfile', relock: 'bun install --lockfile-only' },
  { lockFile: 'bun.lockb', install: 'bun install --frozen-lockfile', relock: 'bun install' },
  { lockFile: 'package-lock.json', install: 'npm ci', relock: 'npm install --package-lock-only --ignore-scripts' },
  { lockFile: 'uv.lock', install: 'uv sync', relock: 'uv lock' },
  { lockFile: 'poetry.lock', install: 'poetry install', relock: 'poetry lock' },
  { lockFile: 'Cargo.lock', install: 'cargo fetch', relock: 'cargo update --workspace' },
  { lockFile: 'go.sum', install: 'go mod download', relock: 'go mod tidy' },
  { lockFile: 'Gemfile.lock', install: 'bundle install', relock: 'bundle lock' },
];

export const managerOf = (path: string): PackageManager | null =>
  MANAGERS.find(({ lockFile }) => lockFile === basename(path)) ?? null;

/** The command that installs a project's dependencies; null if it has no lock file. */
export function proposeSetup(dir: string): string | null {
  const found = MANAGERS.filter(({ lockFile }) => existsSync(join(dir, lockFile)));
  return found.map(({ install }) => install).join(' && ') || null;
}

/** Changes when a lock file in one of the folders does. */
export const lockStamp = (dirs: string[]): string =>
  [...new Set(dirs)].flatMap((dir) => MANAGERS.map(({ lockFile }) => stampOf(join(dir, lockFile)).stamp)).join();
