// A file that holds the user's uncommitted edits and that the agent has edited too.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Git } from '../git/git.js';
import { isRegularFile, type SavedCopies } from './file-state.js';
import type { FileState } from './types.js';

interface Place {
  git: Git;
  copies: SavedCopies;
}

/** Paths of a file's versions. `agents` is HEAD's with the agent's edits but not the user's. */
type Versions = Record<'head' | 'users' | 'agents' | 'current', string>;

const merge = async (git: Git, into: string, from: string, to: string): Promise<boolean> =>
  (await git.attempt(['merge-file', '--quiet', into, from, to])).ok;

const isSame = (a: string, b: string): boolean => readFileSync(a).equals(readFileSync(b));

export async function inScratchDir<T>(work: (dir: string) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), 'ralph-merge-'));
  try {
    return await work(dir);
  } finally {
    rmSync(dir, { recursive: true });
  }
}

/** Null where the two people's edits cannot be told apart. */
export async function separate({ git, copies }: Place, file: FileState, scratchDir: string): Promise<Versions | null> {
  const [users, current] = [copies.pathOf(file), join(git.root, file.path)];
  const [mode = '', id = ''] = file.head?.split(' ') ?? [];
  if (!users || !mode.startsWith('100') || !isRegularFile(users) || !isRegularFile(current)) return null;
  const [head, agents] = [join(scratchDir, 'head'), join(scratchDir, 'agents')];
  const committed = await git.bytes(['cat-file', '--filters', `--path=${file.path}`, id]);
  for (const path of [head, agents]) writeFileSync(path, committed, { mode: 0o600 });
  return (await merge(git, agents, users, current)) ? { head, users, agents, current } : null;
}

/** Puts the user's edits back into a file that the agent reset and then edited. Returns whether they were missing. */
export function reapplyUsersEdits(place: Place, file: FileState): Promise<boolean> {
  return inScratchDir(async (scratchDir) => {
    const versions = await separate(place, file, scratchDir);
    if (!versions) return false;
    const { head, users, agents, current } = versions;
    if (!isSame(agents, current) || isSame(head, users) || !(await merge(place.git, agents, head, users))) return false;
    writeFileSync(current, readFileSync(agents));
    return true;
  });
}
