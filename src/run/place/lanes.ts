// The worktrees of `--parallel`. Each lane keeps its worktree from task to task, so `setup` runs once a lane.
import { existsSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { copyEntry, listNames, readText, writeUserText } from '../../host/files.js';
import { Git } from '../../host/git/git.js';
import type { Repository } from '../../host/git/repository.js';
import { once, readRecord } from '../../host/records.js';
import { NOTHING_UNLANDED } from '../../host/workspace/types.js';
import { RalphError } from '../../loop/errors.js';
import type { Run } from '../run.js';
import type { Memory } from '../store/memory.js';
import type { Site } from './site.js';
import { saveSubmoduleWork } from './submodules.js';
import { refFor, Tree } from './tree.js';
import { addWorktree, furnish, removeWorktree } from './worktrees.js';

interface Lane {
  dir: string;
  repo: Repository;
}

const laneRoot = (run: Run, lane: number): string => run.path('lanes', String(lane));

function mainRepo(site: Site): Repository {
  if (!site.repo) throw new RalphError('--parallel needs a git repository.');
  return site.repo;
}

/** A lane's tree; null until `openLane` has made it. */
export function findLane(run: Run, site: Site, memory: Memory, lane: number): Tree | null {
  const made = readRecord<Lane>(`${laneRoot(run, lane)}.json`);
  return made && new Tree(run, site, memory, made.dir, made.repo);
}

export async function openLane(run: Run, site: Site, memory: Memory, lane: number): Promise<Tree> {
  const main = mainRepo(site);
  const root = laneRoot(run, lane);
  const { dir, repo } = await once<Lane>(`${root}.json`, async () => {
    await addWorktree(new Git(main.root, run.env), root, ['--detach', 'HEAD']);
    const gitDir = readText(join(root, '.git'))?.replace(/^gitdir: |\n$/g, '') ?? '';
    const made = { dir: join(root, relative(main.root, site.dir)), repo: { ...main, root, gitDir, branch: null } };
    await furnish(run, made, `${root}.setup`);
    return made;
  });
  return new Tree(run, site, memory, dir, repo);
}

/** Readies a lane for a task: on the newest commit unless it holds that task's work, and with today's plan. */
export async function readyLane(run: Run, site: Site, memory: Memory, tree: Tree, key: string): Promise<void> {
  const { owner, unlanded } = tree.leftover();
  if (owner !== key || unlanded.paths.length === 0) {
    if (unlanded.paths.length > 0) await tree.parkLeftover(refFor(run, `unfinished-${owner}`), 'Unfinished work');
    const main = mainRepo(site);
    const tip = main.branch ? `refs/heads/${main.branch}` : await new Git(main.root, run.env).resolve('HEAD');
    await tree.git?.unlock();
    await tree.git?.git.run(['reset', '--quiet', '--hard', tip ?? 'HEAD']);
    tree.leave(NOTHING_UNLANDED, { key });
  }
  const { taskFile, progressFile, tasks } = memory;
  if (taskFile && tasks.text !== null) writeUserText(join(tree.dir, taskFile), tasks.text);
  if (progressFile && existsSync(join(site.dir, progressFile))) {
    copyEntry(join(site.dir, progressFile), join(tree.dir, progressFile));
  }
}

const laneNumbers = (run: Run): number[] => listNames(run.path('lanes')).map(Number).filter(Number.isInteger);

/** Removes every lane. Returns where the work that had not landed is kept. */
export async function closeLanes(run: Run, site: Site, memory: Memory): Promise<string[]> {
  const notes: string[] = [];
  for (const lane of laneNumbers(run)) {
    const tree = findLane(run, site, memory, lane);
    const ref = await tree?.parkLeftover(refFor(run, `unfinished-${tree.leftover().owner}`), 'Unfinished work');
    if (ref) notes.push(`Unfinished work is kept on ${ref}.`);
    if (tree) notes.push(...(await saveSubmoduleWork(run, site, laneRoot(run, lane), `lane${lane}`)));
    rmSync(`${laneRoot(run, lane)}.json`, { force: true });
    await removeWorktree(new Git(mainRepo(site).root, run.env), laneRoot(run, lane));
  }
  return notes;
}
