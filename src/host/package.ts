// This package's own files and versions. `--help` needs these, so they load no library.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A path inside this package. Source, compiled and bundled code all sit two folders below its root. */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(`../../${relative}`, import.meta.url));
}

interface Manifest {
  version: string;
  engines: { node: string };
}

const manifest = (): Manifest => JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as Manifest;

export const packageVersion = (): string => manifest().version;

export const leastNode = (): string => manifest().engines.node.replace('>=', '');

export const isOlder = (version: string, least: string): boolean =>
  version.localeCompare(least, 'en', { numeric: true }) < 0;
