import { accessSync, constants, readFileSync, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A path inside this package. Source, compiled and bundled code all sit two folders below its root. */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(`../../${relative}`, import.meta.url));
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }).version;
}

/** Differs between any two installs or builds, so that a worker left over from another one is noticed. */
export function installId(): string {
  return `${readFileSync(packagePath('dist/build-id'), 'utf8')} ${packagePath('')}`;
}

/** The executable that a shell in `cwd` would run for `name`. */
export function findProgram(name: string, env: NodeJS.ProcessEnv, cwd = process.cwd()): string | null {
  const dirs = name.includes('/') ? [''] : (env.PATH ?? '').split(delimiter).filter(Boolean);
  return dirs.map((dir) => resolve(cwd, dir, name)).find(isExecutable) ?? null;
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
