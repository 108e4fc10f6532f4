// Which commits a call made, told from everyone else's by the label that its git commands leave in the reflog.
import * as z from 'zod/mini';
import type { Git } from '../../host/git/git.js';
import { boolean, maybeText, texts } from '../store/fact-schemas.js';
import type { Snapshot } from '../store/work.js';
import { branchRefOf } from '../git/branch-and-index.js';
import type { GitWorkDir } from './work-dir.js';

export const branchFindingsSchema = z.object({
  /** Where the run's branch stands, and where it should stand once the call's commits are off it. */
  tip: maybeText,
  base: maybeText,
  /** Whether all that lies between the two is the call's own. If not, the call dropped or rewrote others' commits. */
  ownOnTop: boolean,
  /** Whether the call, and not a person, has checked something else out. */
  leftBranch: boolean,
  /** The commit that the folder's files come from, apart from the call's work. */
  filesFrom: maybeText,
  /** The call's commits that cannot be taken off HEAD, newest first. */
  published: texts,
});
export type BranchFindings = z.infer<typeof branchFindingsSchema>;

interface Commit {
  id: string;
  parents: string[];
  /** Survives a rebase. */
  identity: string;
  subject: string;
  reflog: string;
}

const MOST_ENTRIES = '--max-count=2000';
const PERSONS_SWITCH = /^checkout: moving|^\S+.* \(start\)|^Branch: renamed/;

async function log(git: Git, args: string[]): Promise<Commit[]> {
  const format = '--format=%H%x1f%P%x1f%at%x1f%s%x1f%gs';
  const { stdout } = await git.attempt(['log', '--no-show-signature', format, ...args, '--']);
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [id = '', parents = '', time, subject = '', reflog = ''] = line.split('\x1f');
      return { id, parents: parents.split(' ').filter(Boolean), identity: `${time} ${subject}`, subject, reflog };
    });
}

/** A pull is labelled too, but only an entry that made a commit quotes its subject. */
function identitiesMade(entries: Commit[], label: string): Set<string> {
  const made = entries.filter(({ reflog, subject }) => {
    return reflog.startsWith(`${label}: `) && subject.startsWith(reflog.slice(label.length + 2));
  });
  return new Set(made.map(({ identity }) => identity));
}

/** Whether the branch still has all of `earlier`, as it is or rebased. */
async function keepsAllOf(git: Git, earlier: string | null, tip: string | null): Promise<boolean> {
  if (!earlier || earlier === tip) return true;
  return tip !== null && (await git.run(['rev-list', '--cherry-pick', '--left-only', `${earlier}...${tip}`])) === '';
}

export async function readBranch(
  workDir: GitWorkDir,
  snapshot: Snapshot,
  now: Pick<Snapshot, 'head' | 'branch'>,
): Promise<BranchFindings> {
  const { git, kind } = workDir;
  const { label } = snapshot;
  const since = snapshot.head ? [`^${snapshot.head}`] : [];
  const entries = await log(git, ['--walk-reflogs', MOST_ENTRIES, 'HEAD']);
  const isCalls = ({ reflog }: Commit): boolean => label === null || reflog.startsWith(label);
  const made = label === null ? null : identitiesMade(entries, label);

  async function ownCommitsOf(head: string | null): Promise<{ below: string | null; stuck: string[] }> {
    if (!head) return { below: null, stuck: [] };
    const commits = await log(git, [head, ...since]);
    const unpushed = new Set((await log(git, [head, ...since, '--not', '--remotes'])).map(({ id }) => id));
    const isOwn = ({ id, identity }: Commit): boolean => (made ? made.has(identity) : unpushed.has(id));
    const own = new Map(
      commits.filter((each) => each.parents.length < 2 && isOwn(each)).map((each) => [each.id, each]),
    );
    let below: string | null = head;
    for (let top = own.get(head); top && (kind === 'lane' || unpushed.has(top.id)); top = own.get(below ?? '')) {
      own.delete(top.id);
      below = top.parents[0] ?? null;
    }
    return { below, stuck: [...own.keys()] };
  }

  const switched = now.branch !== snapshot.branch;
  const lastSwitch = entries.find((entry) => entry.reflog === label || PERSONS_SWITCH.test(entry.reflog));
  const leftBranch = switched && (kind === 'lane' || (lastSwitch !== undefined && isCalls(lastSwitch)));
  const onHead = await ownCommitsOf(now.head);
  const detached = kind === 'lane' || (switched && !snapshot.branch);
  if (detached)
    return { tip: null, base: snapshot.head, ownOnTop: false, leftBranch, filesFrom: onHead.below, published: [] };

  const ref = branchRefOf(workDir);
  const tip = switched ? await git.resolve(ref) : now.head;
  const onBranch = switched ? await ownCommitsOf(tip) : onHead;
  const moves = label === null ? [] : await log(git, ['--walk-reflogs', MOST_ENTRIES, ref]);
  const lastByOthers = moves.find((entry) => !isCalls(entry))?.id ?? snapshot.head;
  const othersTip = (await ownCommitsOf(lastByOthers)).below;
  const ownOnTop = await keepsAllOf(git, othersTip, onBranch.below);
  const base = ownOnTop ? onBranch.below : othersTip;
  if (switched && !leftBranch) {
    // What the call committed after a person's switch is on their branch, which is not ours to move.
    const theirs = (await log(git, [now.head ?? 'HEAD', ...since])).filter(({ identity }) => made?.has(identity));
    return { tip, base, ownOnTop, leftBranch, filesFrom: now.head, published: theirs.map(({ id }) => id) };
  }
  return { tip, base, ownOnTop, leftBranch, filesFrom: onHead.below, published: ownOnTop ? onBranch.stuck : [] };
}
