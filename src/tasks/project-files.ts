import { posix } from 'node:path';
import { parse } from 'jsonc-parser';
import { RalphError } from '../loop/errors.js';

/** A project's files, by their paths from its root. */
export interface ProjectFiles {
  exists: (path: string) => boolean;
  /** The names in a folder, sorted. None where there is no such folder. */
  list: (folder: string) => string[];
  read: (path: string) => string | null;
}

export const NO_FILES: ProjectFiles = { exists: () => false, list: () => [], read: () => null };

/** The tasks.md of each subfolder that has one. */
export function tasksFilesIn(project: ProjectFiles, folder: string): string[] {
  return project
    .list(folder)
    .map((name) => `${folder}/${name}/tasks.md`)
    .filter(project.exists);
}

/** The string under these keys in one of another tool's JSON files, if there is one. */
export function stringIn(project: ProjectFiles, file: string, ...keys: string[]): string | undefined {
  const root: unknown = parse(project.read(file) ?? '');
  const value = keys.reduce((outer, key) => (outer as Record<string, unknown> | null | undefined)?.[key], root);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** A file's text, or none where it is missing or is no text. */
export function textIfAny(project: ProjectFiles, path: string): string {
  try {
    return project.read(path) ?? '';
  } catch (error) {
    if (error instanceof RalphError) return '';
    throw error;
  }
}

/** The files as one of the project's folders sees them. */
export function filesBelow(project: ProjectFiles, folder: string): ProjectFiles {
  return {
    exists: (path) => project.exists(posix.join(folder, path)),
    list: (path) => project.list(posix.join(folder, path)),
    read: (path) => project.read(posix.join(folder, path)),
  };
}
