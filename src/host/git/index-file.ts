// Git's index: reading its state, setting entries, and building commits beside it.
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Git } from './git.js';

/** A file as git stores it: `mode object-id`. Null where it has none. */
export type Entry = string | null;

export interface GitStatus {
  head: string | null;
  branch: string | null;
  files: { path: string; head: Entry; index: Entry }[];
  /** What the ignore rules hide, if asked for. A folder ends in a slash. */
  ignored: string[];
}

const UNMERGED = 'unmerged';

export async function readStatus(git: Git, withIgnored = false): Promise<GitStatus> {
  const flags = ['--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames', '--ignore-submodules=dirty'];
  if (withIgnored) flags.push('--ignored=matching');
  const records = await git.list(['status', ...flags, '--untracked-files=all']);
  const header = (name: string): string | null => {
    const value = records.find((record) => record.startsWith(`# branch.${name} `))?.split(' ')[2];
    return value && value !== '(initial)' && value !== '(detached)' ? value : null;
  };
  const entry = (mode?: string, id?: string): Entry => (mode === '000000' ? null : `${mode} ${id}`);
  const files = new Map<string, GitStatus['files'][number]>();
  for (const record of records) {
    const fields = record.split(' ');
    const path = fields.slice({ '1': 8, u: 10 }[record.charAt(0)] ?? 1).join(' ');
    // A path that ends in a slash is a repository of its own. One removed from the index alone is listed twice.
    if (/^[#!]/.test(record) || path.endsWith('/') || files.has(path)) continue;
    if (fields[0] === '?') files.set(path, { path, head: null, index: null });
    else if (fields[0] === 'u') files.set(path, { path, head: entry(fields[4], fields[8]), index: UNMERGED });
    else files.set(path, { path, head: entry(fields[3], fields[6]), index: entry(fields[4], fields[7]) });
  }
  const ignored = records.flatMap((record) => (record.startsWith('! ') ? record.slice(2) : []));
  return { head: header('oid'), branch: header('head'), files: [...files.values()], ignored };
}

/** A conflict cannot be made again, so its path is left as it is. */
export async function setEntries(git: Git, entries: [string, Entry][], env?: NodeJS.ProcessEnv): Promise<void> {
  const lines = entries.flatMap(([path, entry]) => (entry && entry !== UNMERGED ? `${entry}\t${path}\0` : []));
  const removed = entries.flatMap(([path, entry]) => (entry ? [] : `${path}\0`));
  if (lines.length > 0) await git.run(['update-index', '-z', '--index-info'], { input: lines.join(''), env });
  if (removed.length > 0) {
    await git.run(['update-index', '--force-remove', '-z', '--stdin'], { input: removed.join(''), env });
  }
}

/** Stages paths as they are in the work tree, whether added, changed or deleted. */
export async function stage(git: Git, paths: string[], env?: NodeJS.ProcessEnv): Promise<void> {
  if (paths.length === 0) return;
  const input = paths.map((path) => `${path}\0`).join('');
  await git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input, env });
}

/** The tree that results from editing `base` in a scratch index. */
export async function buildTree(
  git: Git,
  base: string | null,
  edit: (env: NodeJS.ProcessEnv) => Promise<void>,
): Promise<string> {
  const env = { GIT_INDEX_FILE: join(tmpdir(), `ralph-index-${randomUUID()}`) };
  try {
    if (base) await git.run(['read-tree', base], { env });
    await edit(env);
    return await git.run(['write-tree'], { env });
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}

export function commitTree(git: Git, tree: string, parent: string | null, message: string, env = {}): Promise<string> {
  return git.run(['commit-tree', tree, ...(parent ? ['-p', parent] : [])], { input: message, env });
}
