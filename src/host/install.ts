import { readFileSync } from 'node:fs';
import { basename, delimiter, resolve } from 'node:path';
import which from 'which';
import { packagePath, packageVersion } from './package.js';
import { variableIn } from './system.js';

export { packagePath, packageVersion };

const buildId = (): string => readFileSync(packagePath('dist/build-id'), 'utf8');

/** The same for two installs of the same source. */
export const buildName = (): string => `${packageVersion()} (${buildId().slice(0, 8)})`;

export const appProgramPath = (): string => packagePath('dist/bridges/app/main.js');

/** Differs between any two installs or builds, so that a worker left over from another one is noticed. */
export function installId(): string {
  return `${buildId()} ${packagePath('')}`;
}

/** The executable that a shell in `cwd` would run for `name`. */
export function findProgram(name: string, env: NodeJS.ProcessEnv, cwd = process.cwd()): string | null {
  const options = { pathExt: variableIn(env, 'PATHEXT'), nothrow: true } as const;
  if (basename(name) !== name) return which.sync(resolve(cwd, name), options);
  const dirs = (variableIn(env, 'PATH') ?? '').split(delimiter).filter(Boolean);
  // Each is given whole, because `which` would go by this process's folder, and on Windows look there first.
  for (const dir of dirs) {
    const path = which.sync(resolve(cwd, dir.replace(/^"(.*)"$/, '$1'), name), options);
    if (path) return path;
  }
  return null;
}
