// The worktrees of lanes and of checks. Each has a number, which keeps its ports and its database apart from the others'.
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { makePrivateDir, readText } from '../../host/files.js';
import { shortHash } from '../../host/home.js';
import { relativePath } from '../../host/paths.js';
import { addWorktree } from '../git/worktrees.js';
import { added, text } from '../store/fact-schemas.js';
import { repositorySchema } from '../store/location.js';
import type { PhaseContext } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { importPathsFor } from './import-paths.js';
import { forgetSetUp } from './set-up.js';
import { mainOf, usersFolderOf } from './work-dir.js';

export const placeSchema = z.object({ dir: text, repo: repositorySchema, variables: added(z.record(text, text), {}) });

/** More than the lanes and the check worktrees that a run can have together. */
export const MOST_WORKTREES = 64;
const PORTS_PER_WORKTREE = 10;
/** Each loop has a block of its own, between 10000 and the runtime's ports. */
const PORTS = { first: 10_000, perLoop: MOST_WORKTREES * PORTS_PER_WORKTREE, blocks: 15 };

function variablesFor({ ref }: Run, index: number): Record<string, string> {
  const block = parseInt(shortHash(ref.loop), 16) % PORTS.blocks;
  const port = PORTS.first + block * PORTS.perLoop + (index % MOST_WORKTREES) * PORTS_PER_WORKTREE;
  return { RALPH_LANE: String(index + 1), RALPH_PORT: String(port) };
}

/** Makes a worktree that holds `commit`, on no branch. */
export async function addNumberedWorktree(
  context: PhaseContext,
  root: string,
  index: number,
  commit: string,
): Promise<z.infer<typeof placeSchema>> {
  const { run, location } = context;
  const [main, users] = [mainOf(context), usersFolderOf(context)];
  makePrivateDir(dirname(root));
  await addWorktree(main.git, root, { commit });
  forgetSetUp(root);
  const gitDir = resolve(root, readText(join(root, '.git'))?.replace(/^gitdir: |\n$/g, '') ?? '');
  return {
    dir: join(root, relativePath(main.root, location.dir)),
    repo: { ...main.repo, root, gitDir, branch: null },
    variables: { ...(await importPathsFor(root, users.root, users.dir, run.env)), ...variablesFor(run, index) },
  };
}
