import { posix, resolve } from 'node:path';
import type { Entry } from '../../host/git/trees.js';
import { isWithin, relativePath } from '../../host/paths.js';
import type { Settings } from '../../settings/table.js';
import { GUIDE_FILE } from '../../tasks/app-section.js';
import { logFileOf } from '../plan/project-files.js';
import { INTERVIEW_FILE } from '../../loop/interview.js';
import { stopFilesOf } from '../plan/stop-file.js';
import type { FileState } from '../store/work.js';
import { PLAIN_CLAIM_FILE } from './claim.js';

type Listed = Pick<FileState, 'path' | 'head'>;

/** The files that are no part of anyone's work. */
export interface Roles {
  /** The plan and the progress file: the runner restores and commits them itself. */
  isManaged(path: string): boolean;
  /** Specs and the like: committed with the first accepted iteration, whoever wrote them. */
  isInput(file: Listed): boolean;
  /** Log and STOP files: never committed, and no sign of progress. */
  isIgnored(path: string): boolean;
}

/** `prefix` leads from the repository's root to the project. */
export const isSpec = (settings: Settings, prefix: string, path: string): boolean =>
  isWithin(path, posix.join(prefix, settings['specs-dir'], '.').replace(/\/$/, ''));

/** Whether a file is one that the loop starts from. AGENTS.md is while it is new, or its commit has `oldGuide`. */
export function isInput(settings: Settings, prefix: string, { path, head }: Listed, oldGuide: Entry = null): boolean {
  const isNewGuide = path === posix.join(prefix, GUIDE_FILE) && (head === null || head === oldGuide);
  return isNewGuide || path === posix.join(prefix, INTERVIEW_FILE) || isSpec(settings, prefix, path);
}

/** `dir`, the project folder, lies at or below `root`. The two files are relative to `root`. */
export function rolesFor(
  settings: Settings,
  root: string,
  dir: string,
  plan: string | null,
  progress: string | null,
  oldGuide: Entry = null,
): Roles {
  const ours = [...stopFilesOf(settings), PLAIN_CLAIM_FILE, settings['log-dir'], logFileOf(settings)];
  const ignored = ours.flatMap((path) => (path ? relativePath(root, resolve(dir, path)) : []));
  const managed = [plan];
  (settings['no-commit-progress'] ? ignored : managed).push(progress ?? '');
  const isIn = (places: (string | null)[], path: string): boolean =>
    places.some((place) => place && isWithin(path, place));
  return {
    isManaged: (path) => isIn(managed, path),
    isInput: (file) => isInput(settings, relativePath(root, dir), file, oldGuide),
    isIgnored: (path) => isIn(ignored, path),
  };
}
