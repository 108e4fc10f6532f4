// Where the services' descriptions of themselves are found.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../../src/host/package.js';

/** A vendor's file that no package has, if it is in the folder that FORGE_SCHEMAS names. */
export function vendorFile(name: string): string | null {
  const folder = process.env.FORGE_SCHEMAS;
  return folder && existsSync(join(folder, name)) ? join(folder, name) : null;
}

export function installedSchema(name: string): string {
  const file = packagePath(`.cache/schemas/${name}`);
  if (!existsSync(file)) throw new Error(`${file} is missing. Run scripts/install-forges.sh.`);
  return readFileSync(file, 'utf8');
}
