import { join, relative, resolve } from 'node:path';
import type { FileState, Roles } from '../../host/workspace/types.js';
import type { Settings } from '../../settings/table.js';
import { INTERVIEW_FILE, logFileOf } from '../project.js';
import { stopFilesOf } from '../stop-file.js';
import { PLAIN_CLAIM_FILE } from './claim.js';

const isWithin = (path: string, place: string): boolean => path === place || path.startsWith(`${place}/`);

/** Whether a file is one that the loop starts from. `prefix` leads from the repository's root to the project. */
export function isInput(settings: Settings, prefix: string, file: Pick<FileState, 'path' | 'head'>): boolean {
  const specs = join(prefix, settings['specs-dir'], '.').replace(/\/$/, '');
  const isNewGuide = file.path === join(prefix, 'AGENTS.md') && file.head === null;
  return isNewGuide || file.path === join(prefix, INTERVIEW_FILE) || isWithin(file.path, specs);
}

/** `managed` is relative to `dir`, the project folder, which lies at or below `root`. */
export function rolesFor(settings: Settings, root: string, dir: string, managed: string[]): Roles {
  const fromRoot = (path: string): string => relative(root, resolve(dir, path));
  const ours = [...stopFilesOf(settings), PLAIN_CLAIM_FILE, settings['log-dir'], logFileOf(settings)];
  const ignored = ours.flatMap((path) => (path ? fromRoot(path) : []));
  const managedPaths = new Set(managed.map(fromRoot));
  return {
    isManaged: (path) => managedPaths.has(path),
    isInput: (file) => isInput(settings, relative(root, dir), file),
    isIgnored: (path) => ignored.some((place) => isWithin(path, place)),
  };
}
