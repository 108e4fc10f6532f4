import type { ListedPull } from '../../forges/forge.js';
import { formatCost, plural } from '../../loop/format.js';
import type { LoopStatus } from '../../loop/status.js';
import { fetchTip, remoteGit } from '../forge/remote.js';
import { forgeOf, routeOf, type Target } from '../forge/target.js';
import { planOf } from '../plan/tracking.js';
import { findPhaseState } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { readBranchLog, type BranchCommit } from './branch-log.js';
import { describeBranch } from './description.js';
import { commitForOthers, textForOthers } from './outgoing.js';

interface Proposal {
  target: Target;
  /** It has been pushed. */
  branch: string;
  status: LoopStatus;
  issue?: { reference: string; title: string };
}

/** What the plan says of the tasks that the branch finishes, and its opening lines once all are done. */
function planTextOf(run: Run, commits: BranchCommit[]): string {
  const state = findPhaseState(run.ref);
  if (!state) return '';
  const { tasks } = planOf(state.taskFile, state.tasks.text);
  const finished = new Set(commits.flatMap(({ task, evidence }) => (evidence ? [task] : [])));
  const own = tasks.filter(({ id, title }) => finished.has(id) || finished.has(title));
  const opening = tasks.every(({ done }) => done) ? state.tasks.text?.split('\n', (tasks[0]?.line ?? 1) - 1) : [];
  return [...(opening ?? []), ...own.flatMap(({ title, details }) => [title, details])].join('\n');
}

/** Opens the branch's pull request or updates the one that is open, so a retry never makes a second. */
export async function proposeBranch(run: Run, { target, branch, status, issue }: Proposal): Promise<ListedPull> {
  const git = remoteGit(run);
  const hide = (text: string): Promise<string> => textForOthers(run, text);
  const base = (await fetchTip(git, target.baseRemote, target.base)) ?? target.base;
  const tip = (await fetchTip(git, target.remote, branch)) ?? `refs/heads/${branch}`;
  // Before Markdown's escapes can make a secret unrecognisable.
  const commits = await Promise.all((await readBranchLog(git, base, tip)).map((each) => commitForOthers(run, each)));
  const used = `${plural(status.iterations, 'iteration')}, ${formatCost(status)}`;
  const summary = {
    commits,
    title: issue && (await hide(issue.title)),
    links: issue ? '' : planTextOf(run, commits),
    closes: issue?.reference,
    note: await hide(`The last run ended ${status.outcome} (${used}). ${status.reason}`),
  };
  const [forge, route] = [await forgeOf(run, target), routeOf(target, branch)];
  const open = await forge.findPull(route);
  const description = describeBranch(summary, open);
  if (!open) return forge.openPull(route, description);
  if (description.title !== open.title || description.body !== open.body)
    await forge.describePull(open.id, description);
  return open;
}
