import { join } from 'node:path';
import { readText, writePrivate } from '../files.js';
import type { Git } from './git.js';

type Versions = Record<'ours' | 'base' | 'theirs', string | null>;

/** Git's three-way merge of texts, which stay in `dir` under their names. Null on a conflict, unless both sides are kept. */
export async function mergeText(git: Git, dir: string, versions: Versions, keepBoth = false): Promise<string | null> {
  const names = ['ours', 'base', 'theirs'] as const;
  for (const name of names) writePrivate(join(dir, name), versions[name] ?? '');
  const flags = ['--quiet', ...(keepBoth ? ['--union'] : [])];
  const { ok } = await git.attempt(['merge-file', ...flags, ...names.map((name) => join(dir, name))]);
  return ok ? readText(join(dir, 'ours')) : null;
}
