// Records the work in a folder as a commit on no branch.
import { join } from 'node:path';
import { isBeyondLink, isRegularFile } from '../../host/entries.js';
import { readSlice } from '../../host/files.js';
import type { Git } from '../../host/git/git.js';
import { buildTree, commitTree, idOf, setEntries, stage, type Entry } from '../../host/git/trees.js';
import { revertPatches, type Patch } from '../git/merge.js';
import { CANDIDATE_SUBJECT } from '../git/move-work.js';
import type { FileState, FrozenWork } from '../store/work.js';
import { whyJunk } from './junk.js';
import { byPath, type FolderState } from './read-folder.js';
import { secretsIn } from './secrets.js';
import { agentsPartOf } from './shared-file.js';
import { hasGit, type GitWorkDir, type WorkDir } from './work-dir.js';

export const SOURCE_FILE = /\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|swift|c|cc|cpp|h|cs|php|sh|vue|svelte|exs?|zig|R)$/;
const SCANNED_BYTES = 2 ** 20;

type Draft = Pick<FrozenWork, 'work'> & Partial<Pick<FrozenWork, 'own' | 'published'>>;

async function gainsSecret({ git, root }: GitWorkDir, { path, head }: FileState): Promise<boolean> {
  const found = isRegularFile(join(root, path))
    ? await secretsIn(path, readSlice(join(root, path), 0, SCANNED_BYTES))
    : [];
  if (found.length === 0 || !head) return found.length > 0;
  const before = await git.run(['cat-file', 'blob', idOf(head) ?? '']);
  return found.some((secret) => !before.includes(secret));
}

/** A commit on top of `base` that holds the project without those commits, as far as later ones allow. */
async function withoutPublished(git: Git, base: string | null, published: string[]): Promise<string | null> {
  if (published.length === 0) return base;
  const patches: Patch[] = [];
  for (const commit of published) patches.push({ from: await git.resolve(`${commit}^`), to: commit });
  return commitTree(git, (await revertPatches(git, base, patches)).tree, [base], 'The project without this work');
}

export async function freeze(workDir: WorkDir, draft: Draft, now: FolderState): Promise<FrozenWork> {
  const { own = null, published = [] } = draft;
  const candidate: FrozenWork = {
    commit: null,
    tree: null,
    base: now.head,
    origin: now.head,
    work: draft.work,
    files: now.files,
    own,
    published,
    withheld: [],
    leftOut: [],
    secrets: [],
  };
  if (!hasGit(workDir)) return candidate;

  const { git, root, roles } = workDir;
  const [dirty, shared] = [byPath(now.files), byPath(draft.work.shared)];
  const [entries, whole]: [[string, Entry][], string[]] = [[], []];
  for (const file of draft.work.paths.flatMap((path) => dirty.get(path) ?? [])) {
    const { path, head, index } = file;
    const users = shared.get(path);
    const junk = head ? null : whyJunk(root, path);
    const secret = !junk && (!users || users.role) && (await gainsSecret(workDir, file));
    if (junk || (secret && !head && !SOURCE_FILE.test(path))) {
      candidate.leftOut.push({ path, why: junk ?? 'it holds a secret' });
    } else if (users && !users.role && !roles.isInput(users)) {
      const part = await agentsPartOf(workDir, users);
      if (part) entries.push([path, part]);
      else candidate.withheld.push(path);
    } else {
      if (secret) candidate.secrets.push(path);
      // What the agent has staged counts as it is, as a file that it stopped tracking does.
      if (now.status.get(path)?.unstaged === false) entries.push([path, index]);
      // Git refuses to look for a file behind a link, as when a link has taken its folder's place.
      else if (isBeyondLink(root, path)) entries.push([path, null]);
      else whole.push(path);
    }
  }

  const tree = await buildTree(git, now.head, async (env) => {
    await setEntries(git, entries, env);
    await stage(git, whole, env);
  });
  const leftOut = byPath(candidate.leftOut);
  const paths = draft.work.paths.filter((path) => (dirty.has(path) || shared.has(path)) && !leftOut.has(path));
  return {
    ...candidate,
    tree,
    commit: await commitTree(git, tree, [now.head], CANDIDATE_SUBJECT),
    origin: await withoutPublished(git, now.head, published),
    work: { paths, shared: draft.work.shared.filter(({ path }) => !leftOut.has(path)) },
  };
}
