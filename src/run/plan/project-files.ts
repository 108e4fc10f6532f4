// Finds the loop's files in a project folder.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isReadable, listNames, readUserText, withoutBom } from '../../host/files.js';
import { relativePath } from '../../host/paths.js';
import type { Settings } from '../../settings/table.js';
import { discoverChecks } from '../../tasks/checks.js';
import { uncheckedLanguage } from '../../tasks/checks/main-language.js';
import type { ProjectFiles } from '../../tasks/project-files.js';

/** The path that git knows a file by: relative to `dir`, with links followed. */
export function inProject(dir: string, path: string): string {
  const full = resolve(dir, path);
  return relativePath(dir, existsSync(full) ? realpathSync(full) : full);
}

export function filesIn(dir: string, maxBytes?: number): ProjectFiles {
  return {
    exists: (path) => existsSync(resolve(dir, path)),
    // A database's folder, for one, belongs to another user.
    list: (folder) => (isReadable(resolve(dir, folder)) ? listNames(resolve(dir, folder)) : []),
    read(path) {
      const text = readUserText(resolve(dir, path), maxBytes);
      return text && withoutBom(text);
    },
  };
}

export function findProgressFile(dir: string, settings: Settings, taskFile: string | null): string {
  const beside = taskFile && !taskFile.startsWith('..') ? dirname(taskFile) : '.';
  const usual = [beside, '.', 'ralph'].flatMap((folder) => [join(folder, 'progress.txt'), join(folder, 'PROGRESS.md')]);
  const existing = usual.find((path) => existsSync(resolve(dir, path)));
  return inProject(dir, settings['progress-file'] ?? existing ?? 'progress.txt');
}

export function findChecks(dir: string, settings: Settings): { commands: string[]; source: string | null } {
  const given = settings.validate.filter((command) => command.trim() !== '');
  if (given.length > 0) return { commands: [...new Set(given)], source: 'the validate setting' };
  return discoverChecks(filesIn(dir));
}

/** A sentence for a project whose checks leave out most of its code, or none. */
export function describeUnchecked(dir: string, commands: string[]): string[] {
  const language = uncheckedLanguage(commands, filesIn(dir));
  return language ? [`Most of this project is ${language}, and there is no check for that code.`] : [];
}

/** The specs, relative to the specs folder. Its index does not count as one. */
export function listSpecs(dir: string, settings: Settings): string[] {
  const names = listNames(resolve(dir, settings['specs-dir']));
  return names.filter((name) => !name.startsWith('.') && name !== settings['specs-index-file']);
}

export function logFileOf(settings: Settings): string | null {
  if (settings['no-log']) return null;
  return settings['log-file'] ?? (settings['no-log'] === false && !settings['log-dir'] ? 'ralph.log' : null);
}
