// The worktrees of `--parallel`. Each keeps its worktree from task to task, so `setup` need not run for each.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { listNames, readText } from '../../host/files.js';
import type { Git } from '../../host/git/git.js';
import { shortHash } from '../../host/home.js';
import { relativePath } from '../../host/paths.js';
import { once, readRecord } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import { gitIn } from '../exec/command.js';
import type { Place } from '../exec/sandbox.js';
import { added, text } from '../store/fact-schemas.js';
import { repositorySchema } from '../store/location.js';
import type { PhaseContext } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { importPathsFor } from './import-paths.js';
import { setUpWorktree } from './set-up.js';
import { hasGit, workDirOf, type GitWorkDir } from './work-dir.js';
import { addWorktree, closeWorktree, removeWorktree } from './worktrees.js';

const laneSchema = z.object({ dir: text, repo: repositorySchema, variables: added(z.record(text, text), {}) });

const PORTS_PER_LANE = 10;
/** Each loop has a block of its own, for the most worktrees it can have, between 10000 and the runtime's ports. */
const PORTS = { first: 10_000, perLoop: 32 * PORTS_PER_LANE, blocks: 30 };

const laneRoot = (run: Run, lane: number): string => run.path('lanes', String(lane));

function inGit(context: PhaseContext, lane?: Place): GitWorkDir {
  const workDir = workDirOf(context, lane);
  if (!hasGit(workDir)) throw new RalphError('--parallel needs a git repository.');
  return workDir;
}

/** The folder that lanes land in. */
export const mainOf = (context: PhaseContext): GitWorkDir => inGit(context);

function laneVariables({ ref }: Run, lane: number): Record<string, string> {
  const block = parseInt(shortHash(ref.loop), 16) % PORTS.blocks;
  const port = PORTS.first + block * PORTS.perLoop + lane * PORTS_PER_LANE;
  return { RALPH_LANE: String(lane + 1), RALPH_PORT: String(port) };
}

/** Null until `openLane` has made it. */
export function findLane(context: PhaseContext, lane: number): GitWorkDir | null {
  const made = readRecord(`${laneRoot(context.run, lane)}.json`, laneSchema);
  return made && inGit(context, made);
}

export async function openLane(context: PhaseContext, lane: number): Promise<GitWorkDir> {
  const { run, location } = context;
  const [main, root] = [mainOf(context), laneRoot(run, lane)];
  const made = await once(`${root}.json`, laneSchema, async () => {
    await addWorktree(main.git, root, null);
    const usersRoot = location.userRoot ?? main.root;
    const gitDir = readText(join(root, '.git'))?.replace(/^gitdir: |\n$/g, '') ?? '';
    const place = {
      dir: join(root, relativePath(main.root, location.dir)),
      repo: { ...main.repo, root, gitDir, branch: null },
      variables: { ...(await importPathsFor(root, usersRoot, run.record.dir, run.env)), ...laneVariables(run, lane) },
    };
    await setUpWorktree(run, inGit(context, place), gitIn(run, usersRoot));
    return place;
  });
  return inGit(context, made);
}

async function closeLane(context: PhaseContext, main: Git, lane: number): Promise<string[]> {
  const [workDir, root] = [findLane(context, lane), laneRoot(context.run, lane)];
  const notes =
    workDir && existsSync(join(root, '.git'))
      ? await closeWorktree(context.run, workDir, main, `lane-${lane + 1}`)
      : null;
  if (!notes) await removeWorktree(main, root);
  rmSync(`${root}.json`, { force: true });
  return notes ?? [];
}

/** Removes the lanes, apart from those that are `spared`. Returns where the work that had not landed is kept. */
export async function closeLanes(context: PhaseContext, spared: (number | null)[] = []): Promise<string[]> {
  const lanes = listNames(context.run.path('lanes')).map(Number).filter(Number.isInteger);
  const closing = lanes.filter((lane) => !spared.includes(lane));
  return (await Promise.all(closing.map((lane) => closeLane(context, mainOf(context).git, lane)))).flat();
}
