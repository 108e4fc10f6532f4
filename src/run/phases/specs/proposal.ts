import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, normalize, resolve, sep } from 'node:path';
import { readText, unlessMissing } from '../../../host/files.js';
import { relativePath } from '../../../host/paths.js';
import { RalphError } from '../../../loop/errors.js';
import { hasUnclosedFile, proposedFiles } from './transcript.js';

export interface Spec {
  /** Relative to the project. */
  path: string;
  content: string;
  replaces: boolean;
}

const MAX_PATH_BYTES = 200;

const exists = (path: string): boolean => unlessMissing(() => lstatSync(path)) !== null;
const nearestExisting = (path: string): string => (exists(path) ? path : nearestExisting(dirname(path)));

/** Where a proposed path lands. It may be written from the project or from the specs folder. */
function placeOf(dir: string, specsDir: string, written: string): string {
  const refuse = (why: string): never => {
    throw new RalphError(`The spec path "${written}" is refused: ${why}. Specs go inside ${specsDir}.`);
  };
  if (isAbsolute(written) || written.startsWith('~')) refuse('it is absolute');
  if (written.split(/[\\/]/).includes('..')) refuse('it leaves the folder');
  if (Buffer.byteLength(written) > MAX_PATH_BYTES) refuse('it is too long');
  if (/^$|[\p{Cc}\\]|(^|\/)\.([^/]|$)|\/$/u.test(written)) refuse('it is not a plain file name');
  const folder = resolve(dir, specsDir);
  const fromProject = resolve(dir, written);
  const target = fromProject.startsWith(folder + sep) ? fromProject : join(folder, normalize(written));
  if (!exists(folder)) return target;
  const nearest = nearestExisting(dirname(target));
  if (!existsSync(nearest) || !(realpathSync(nearest) + sep).startsWith(realpathSync(folder) + sep)) {
    refuse('a symlink takes it out of the folder');
  }
  if (!lstatSync(realpathSync(nearest)).isDirectory()) refuse('a file is in its way');
  if (exists(target) && !lstatSync(target).isFile()) refuse('it is a symlink or a folder');
  return target;
}

/** The specs that a reply proposes. Throws if any of them could not be written inside the specs folder. */
export function specsIn(reply: string, dir: string, specsDir: string): Spec[] {
  if (hasUnclosedFile(reply)) throw new RalphError('A [[FILE: path]] block has no [[END FILE]] line.');
  const specs = proposedFiles(reply).map(({ path, content }) => {
    const target = placeOf(dir, specsDir, path);
    return { path: relativePath(dir, target), content, replaces: (readText(target) ?? content) !== content };
  });
  const overlap = (a: Spec, b: Spec): boolean => a !== b && `${b.path}/`.startsWith(`${a.path}/`);
  const clash = specs.find((spec) => specs.some((other) => overlap(spec, other)));
  if (clash) throw new RalphError(`The spec path "${clash.path}" is refused: it is used twice.`);
  return specs;
}
