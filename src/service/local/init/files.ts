// Puts files into a project without replacing a byte of what is there.
import { appendFileSync, lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { readText, withoutBom } from '../../../host/files.js';
import { messageOf, RalphError } from '../../../loop/errors.js';

export const IGNORE_FILE = '.gitignore';

/** Writes a new file. Returns false if anything has its name, even a dangling link. */
export function createFile(dir: string, path: string, text: string): boolean {
  const full = resolve(dir, path);
  try {
    if (lstatSync(full, { throwIfNoEntry: false })) return false;
    mkdirSync(dirname(full), { recursive: true });
    writeFileSync(full, text, { flag: 'wx' });
    return true;
  } catch (cause) {
    const remedy = 'Make that path writable and run init again.';
    throw new RalphError(`Could not write ${path}: ${messageOf(cause)}. ${remedy}`, { cause });
  }
}

/** Adds to the end of .gitignore the rules that it neither has nor negates, and returns them. */
export function addIgnoreRules(dir: string, rules: string[]): string[] {
  const path = resolve(dir, IGNORE_FILE);
  // Git does not follow a link here.
  if (!lstatSync(path).isFile()) return [];
  const text = readText(path) ?? '';
  const bare = (rule: string): string => rule.trim().replace(/^!?\/?/, '');
  const known = new Set(withoutBom(text).split('\n').map(bare));
  const missing = rules.filter((rule) => !known.has(bare(rule)));
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const lines = /(^|\n)$/.test(text) ? missing : ['', ...missing];
  if (missing.length > 0) appendFileSync(path, lines.join(eol) + eol);
  return missing;
}
