// Reads the tasks, evidence and flags from the messages of a branch's commits.
import type { Git } from '../../host/git/git.js';
import { TASK_TRAILER } from '../git/refs.js';
import { CATCH_UP_SUBJECT } from '../workspace/branch.js';

export interface BranchCommit {
  id: string;
  subject: string;
  isMerge: boolean;
  task: string | null;
  evidence: string | null;
  flags: string[];
}

/** The commits that `tip` has and `base` lacks, oldest first, without those that reached the base squashed. */
export async function readBranchLog(git: Git, base: string, tip: string): Promise<BranchCommit[]> {
  const log = async (format: string, ...args: string[]): Promise<string[][]> =>
    (await git.list(['log', '-z', '--no-show-signature', `--format=${format}`, tip, `^${base}`, ...args, '--'])).map(
      (record) => record.split('\n'),
    );
  const squashed: string[] = [];
  for (const [id = '', parents = '', subject = ''] of await log('%H%n%P%n%s', '--merges')) {
    const [own = '', other = ''] = parents.split(' ');
    if (CATCH_UP_SUBJECT.test(subject) && (await git.hasSameTree(id, other))) squashed.push(`^${own}`);
  }
  const records = await log('%H%n%P%n%s%n%(trailers:only,unfold)', '--reverse', '--topo-order', ...squashed);
  return records.map(([id = '', parents = '', subject = '', ...trailers]) => {
    const values = (key: string): string[] =>
      trailers.flatMap((line) => (line.startsWith(`${key}: `) ? line.slice(key.length + 2) : []));
    const [[task = null], [evidence = null]] = [values(TASK_TRAILER), values('Ralph-Evidence')];
    return { id, subject, isMerge: parents.includes(' '), task, evidence, flags: values('Ralph-Flag') };
  });
}
