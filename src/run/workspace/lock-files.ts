// Package managers, known by their lock files.
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isRegularFile } from '../../host/entries.js';
import { shortHash } from '../../host/home.js';
import { relativePath } from '../../host/paths.js';
import { listSome } from '../../loop/format.js';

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

/** By path from `root`, a hash of each lock file there and in the project's folder. */
export function lockFilesIn(root: string, dir: string): Record<string, string> {
  const paths = [...new Set([root, dir])].flatMap((folder) => MANAGERS.map(({ lockFile }) => join(folder, lockFile)));
  const found = paths.filter(isRegularFile);
  return Object.fromEntries(
    found.map((path) => [relativePath(root, path), shortHash(readFileSync(path, 'latin1'), 24)]),
  );
}

/** For a checkout that gets changes to these files without their packages. */
export function installAdviceFor(paths: string[]): string[] {
  const commands = [...new Set(paths.flatMap((path) => managerOf(path)?.install ?? []))];
  return commands.length > 0
    ? [`A lock file changed. Once your checkout has this work, run \`${listSome(commands)}\` there.`]
    : [];
}
