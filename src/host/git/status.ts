import type { Git } from './git.js';
import { entryOf, UNMERGED, type Entry } from './trees.js';

export interface StatusFile {
  path: string;
  head: Entry;
  index: Entry;
  /** Whether the work tree differs from the index. */
  unstaged: boolean;
}

export interface GitStatus {
  head: string | null;
  branch: string | null;
  files: StatusFile[];
  /** What the ignore rules hide. A folder ends in a slash. */
  ignored: string[];
  /** Untracked folders that are repositories of their own, each ending in a slash. */
  nested: string[];
}

const FLAGS = ['--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames', '--ignore-submodules=dirty'];
const FIELDS_BEFORE_PATH: Record<string, number> = { '1': 8, u: 10 };

export async function readStatus(git: Git): Promise<GitStatus> {
  const records = await git.list(['status', ...FLAGS, '--ignored=matching', '--untracked-files=all']);
  const header = (name: string): string | null => {
    const value = records.find((record) => record.startsWith(`# branch.${name} `))?.split(' ')[2];
    return value && value !== '(initial)' && value !== '(detached)' ? value : null;
  };
  const files = new Map<string, StatusFile>();
  const [ignored, nested]: [string[], string[]] = [[], []];
  for (const record of records) {
    const fields = record.split(' ');
    const [kind = '', states = ''] = fields;
    const path = fields.slice(FIELDS_BEFORE_PATH[kind] ?? 1).join(' ');
    const entry = (mode: number, id: number): Entry => entryOf(fields[mode], fields[id]);
    if (kind === '!') ignored.push(path);
    else if (kind === '?' && path.endsWith('/')) nested.push(path);
    // A file that was removed from the index alone is listed twice.
    else if (kind === '?') files.set(path, { head: null, ...files.get(path), path, index: null, unstaged: true });
    else if (kind === 'u') files.set(path, { path, head: entry(4, 8), index: UNMERGED, unstaged: true });
    else if (kind === '1')
      files.set(path, { path, head: entry(3, 6), index: entry(4, 7), unstaged: states[1] !== '.' });
  }
  return { head: header('oid'), branch: header('head'), files: [...files.values()], ignored, nested };
}

export type IndexFlag = 'skip-worktree' | 'assume-unchanged';

/** The files whose changes git was told not to look at. */
export async function listFlagged(git: Git): Promise<{ path: string; entry: Entry; flag: IndexFlag }[]> {
  return (await git.list(['ls-files', '-z', '-v', '--stage'])).flatMap((record) => {
    const [, tag, mode, id, path = ''] = /^([Sa-z]) (\d+) (\w+) 0\t(.*)$/s.exec(record) ?? [];
    return tag ? { path, entry: entryOf(mode, id), flag: /s/i.test(tag) ? 'skip-worktree' : 'assume-unchanged' } : [];
  });
}
