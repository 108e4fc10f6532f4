// Paths as git, plans and records write them, whatever the system's separator and letter case.
import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, relative, sep } from 'node:path';
import { escapeRegExp } from '../loop/format.js';
import { IS_WINDOWS } from './system.js';

/** The one spelling of an existing path. On Windows only the system knows the true case, and long forms of `PROGRA~1`. */
export const canonicalPath = (path: string): string => (IS_WINDOWS ? realpathSync.native(path) : realpathSync(path));

/** The way from a folder to a path, with forward slashes. */
export const relativePath = (from: string, to: string): string => relative(from, to).replaceAll(sep, '/');

/** Whether `path` is `folder` or lies below it. */
export function isInFolder(path: string, folder: string): boolean {
  const way = relativePath(folder, path);
  return !isAbsolute(way) && !`${way}/`.startsWith('../');
}

/** As `isInFolder`, for two paths as git writes them. */
export const isWithin = (path: string, place: string): boolean => path === place || path.startsWith(`${place}/`);

/** Writes `~` for the home folder wherever a path in `text` begins with it. */
export function abbreviateHome(text: string, home = homedir()): string {
  const parts = home.split(/[\\/]/).filter(Boolean);
  if (parts.length === 0) return text;
  const literal = parts.map(escapeRegExp).join('[\\\\/]');
  const root = home.startsWith('/') ? '/' : '';
  return text.replace(new RegExp(`(?<![\\w.~-])${root}${literal}(?!\\.?[\\w-])`, 'g'), '~');
}
