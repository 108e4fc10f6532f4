import { formatCost, plural } from '../../loop/format.js';
import type { LoopStatus } from '../../loop/status.js';
import { fetchTip, ghFor, remoteGit, type Target } from '../forge/target.js';
import { planOf } from '../plan/tracking.js';
import { findPhaseState } from '../store/phase-state.js';
import type { Run } from '../store/run.js';
import { readBranchLog, type BranchCommit } from './branch-log.js';
import { describeBranch, type Description } from './description.js';
import { commitForOthers, textForOthers } from './outgoing.js';

interface Listed extends Description {
  number: number;
  url: string;
  isCrossRepository?: boolean;
  headRepositoryOwner?: { login: string } | null;
}

interface Proposal {
  target: Target;
  branch: string;
  /** The commit that was pushed. */
  tip: string;
  status: LoopStatus;
  issue?: { number: number; title: string };
}

/** gh lists everyone's requests from a branch of that name. */
export async function findPullRequest(run: Run, target: Target, branch: string): Promise<Listed | null> {
  const fields = 'number,url,title,body,isCrossRepository,headRepositoryOwner';
  const args = ['pr', 'list', '--head', branch, '--state', 'open', '--limit', '1000', '--json', fields];
  const listed = JSON.parse((await ghFor(run, target).run(args)) || '[]') as Listed[];
  const owner = target.forkOwner?.toLowerCase();
  const isOurs = (each: Listed): boolean =>
    owner ? each.headRepositoryOwner?.login.toLowerCase() === owner : !each.isCrossRepository;
  return listed.find(isOurs) ?? null;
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
export async function proposeBranch(run: Run, { target, branch, tip, status, issue }: Proposal): Promise<string> {
  const git = remoteGit(run);
  const hide = (text: string): Promise<string> => textForOthers(run, text);
  const base = (await fetchTip(git, target.baseRemote, target.base)) ?? target.base;
  // Before Markdown's escapes can make a secret unrecognisable.
  const commits = await Promise.all((await readBranchLog(git, base, tip)).map((each) => commitForOthers(run, each)));
  const used = `${plural(status.iterations, 'iteration')}, ${formatCost(status)}`;
  const summary = {
    commits,
    title: issue && (await hide(issue.title)),
    links: issue ? `Closes #${issue.number}` : planTextOf(run, commits),
    note: await hide(`The last run ended ${status.outcome} (${used}). ${status.reason}`),
  };
  const gh = ghFor(run, target);
  const open = await findPullRequest(run, target, branch);
  const { title, body } = describeBranch(summary, open && { title: open.title ?? '', body: open.body ?? '' });
  if (open) {
    // Before 2.82, `gh pr edit` asks for a field that GitHub has withdrawn.
    if (title !== open.title || body !== open.body) await gh.rest('PATCH', `pulls/${open.number}`, { title, body });
    return open.url;
  }
  const head = target.forkOwner ? `${target.forkOwner}:${branch}` : branch;
  return gh.run(['pr', 'create', '--head', head, '--base', target.base, '--title', title, '--body-file', '-'], body);
}
