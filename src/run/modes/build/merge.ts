// The merge queue's one step: a lane's finished work goes onto the newest commit, is checked there, and lands.
import { join } from 'node:path';
import type { Git } from '../../../host/git/git.js';
import { buildTree, commitTree, stage } from '../../../host/git/index-file.js';
import { once } from '../../../host/records.js';
import type { GitWorkspace } from '../../../host/workspace/git.js';
import { discard } from '../../../host/workspace/landing.js';
import { NOTHING_UNLANDED } from '../../../host/workspace/types.js';
import { RalphError } from '../../../loop/errors.js';
import { listSome } from '../../../loop/format.js';
import { runChecks } from '../../gate/checks.js';
import { writeTasks } from '../../gate/task-file.js';
import { Tree } from '../../place/tree.js';
import { bullets } from '../../prompt/brief.js';
import type { Called } from '../types.js';
import { accept, type Accepted, type Refused } from './accept.js';
import { carryTasks } from './carry.js';
import { objectionToChecks, type Judgement } from './judge.js';

/** Git puts a commit's subject in the conflict markers that it writes. */
const SUBJECT = 'work of this task';
const OUR_MARKER = `^>{7} .*\\(${SUBJECT}\\)`;

interface Rebased {
  /** The lane's work as one commit on top of the tip. */
  commit: string;
  paths: string[];
  conflicts: string[];
  /** Whether the tree differs from the one that passed the checks. */
  differs: boolean;
}

async function snapshot(git: Git, parent: string, paths: string[]): Promise<string> {
  return commitTree(git, await buildTree(git, parent, (env) => stage(git, paths, env)), parent, SUBJECT);
}

/** Leaves the lane at `tip` with the work of commit `work` uncommitted in its tree. */
async function rebase(lane: GitWorkspace, from: string, work: string, tip: string): Promise<Rebased> {
  const { git } = lane;
  await lane.unlock();
  // The first reset makes the work's new files tracked, so that the second removes them.
  await git.run(['reset', '--quiet', '--hard', work]);
  await git.run(['reset', '--quiet', '--hard', tip]);
  const picked = await git.attempt(['-c', 'rerere.enabled=false', 'cherry-pick', '--no-commit', work]);
  const conflicts = picked.ok ? [] : await git.conflicts();
  if (!picked.ok && conflicts.length === 0) throw new RalphError(`git could not merge ${work}: ${picked.stderr}`);
  const [paths, landed] = await Promise.all([
    git.list(['diff', '-z', '--name-only', '--no-renames', 'HEAD']),
    git.changedBetween(from, tip),
  ]);
  const commit = picked.ok ? await commitTree(git, await git.run(['write-tree']), tip, SUBJECT) : work;
  await git.run(['reset', '--quiet']);
  return { commit, paths, conflicts, differs: landed.some((path) => !lane.roles.isManaged(path)) };
}

function conflict(paths: string[]): Refused {
  return {
    kind: 'rejected',
    summary: `It conflicts with work that landed meanwhile, in ${listSome(paths)}.`,
    feedback:
      'Other tasks landed while you worked, and your work is now on top of theirs. These files conflict. Resolve ' +
      `each conflict so that both changes keep their purpose, and leave no markers:\n\n${bullets(paths)}`,
  };
}

export async function merge(called: Called, judgement: Judgement): Promise<Accepted | Refused> {
  const { run, site, iteration, memory, ready } = called;
  const laneTree = iteration.tree(memory);
  const [lane, main, from] = [laneTree.git, new Tree(run, site, memory).git, ready.base.head];
  if (!lane || !main || !from) throw new RalphError('--parallel needs a git repository with a commit.');
  const own = judgement.change.unlanded.paths;
  const work = await once(iteration.path('work.json'), () => snapshot(lane.git, from, own));
  if (iteration.assignment.task.key in memory.feedback) {
    const unresolved = await lane.git.list(['diff', '-z', '--name-only', `-G${OUR_MARKER}`, from, work]);
    if (unresolved.length > 0) return conflict(unresolved);
  }

  // A further round is needed only if a person commits while the checks run.
  for (let round = 1; ; round++) {
    const dir = iteration.path(`merge-${round}`);
    const tip = await once(join(dir, 'tip.json'), async () => (await main.git.resolve('HEAD')) ?? from);
    const { commit, paths, conflicts, differs } = await once(join(dir, 'rebased.json'), () =>
      tip === from ? { commit: work, paths: own, conflicts: [], differs: false } : rebase(lane, from, work, tip),
    );
    const unlanded = { paths, shared: [] };
    if (conflicts.length > 0) return { ...conflict(conflicts), moved: { unlanded, results: [] } };

    const commands = [...new Set([...memory.checks, ...judgement.results].map(({ command }) => command))];
    const results = differs ? await runChecks(run, laneTree, dir, commands) : judgement.results;
    const moved = { unlanded, results };
    if (results.some(({ halted }) => halted))
      return { kind: 'interrupted', summary: 'Stopped in the merge queue.', feedback: '', moved };
    const objection = objectionToChecks(called, results);
    if (objection) {
      const feedback = `Your work passed alone, and is now on top of tasks that landed meanwhile. ${objection.feedback}`;
      return { kind: 'rejected', summary: `After the merge, ${objection.summary}`, feedback, moved };
    }

    const base = await once(join(dir, 'base.json'), () => main.begin(NOTHING_UNLANDED));
    if (base.head !== tip) continue;
    const inTheWay = base.users.map(({ path }) => path).filter((path) => paths.includes(path));
    if (inTheWay.length > 0) {
      const summary = `It changes ${listSome(inTheWay)}, where you have uncommitted work.`;
      return { kind: 'rejected', summary, feedback: '', needsHuman: summary, moved };
    }
    const { before, after, notes } = await once(join(dir, 'carried.json'), async () => {
      await main.unlock();
      await main.git.onPaths(['restore', '--worktree', `--source=${commit}`], paths);
      return carryTasks(called, judgement, main.git, dir);
    });
    const result = await accept(called, judgement, { base, head: tip, unlanded, tasks: after, results });
    if (result.kind === 'accepted') return { ...result, notes: [...result.notes, ...notes] };
    await discard(main, unlanded);
    writeTasks(site.dir, memory.taskFile, before);
    return { ...result, moved };
  }
}
