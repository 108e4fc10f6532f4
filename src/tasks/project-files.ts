import { parse } from 'jsonc-parser';

/** A project's files, by their paths from its root. */
export interface ProjectFiles {
  exists: (path: string) => boolean;
  /** The names in a folder, sorted. None where there is no such folder. */
  list: (folder: string) => string[];
  read: (path: string) => string | null;
}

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
