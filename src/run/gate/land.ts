import { join } from 'node:path';
import { makePrivateDir } from '../../host/files.js';
import { once } from '../../host/records.js';
import { stampOf } from '../../host/workspace/file-state.js';
import { stageWork } from '../../host/workspace/landing.js';
import type { Base, Unlanded } from '../../host/workspace/types.js';
import { listSome } from '../../loop/format.js';
import type { Tree } from '../place/tree.js';
import type { Run } from '../run.js';
import { runCommand, sandboxed, type CommandResult } from './commands.js';

export interface Landing {
  /** HEAD afterwards, if it has moved from the base. */
  commit: string | null;
  /** Set when git or a hook refused the commit. */
  refusal: CommandResult | null;
  /** Whether the commit lacks edits that were in the tree that was checked. */
  partial?: boolean;
  /** Whether a hook changed the work after it was checked. */
  rewritten?: boolean;
  notes: string[];
}

interface Work {
  base: Base;
  /** HEAD now: the agent may have committed some of the work. */
  head: string | null;
  unlanded: Unlanded;
  message: string;
}

/** Commits the agent's work, the loop's inputs and the task and progress files, once for each `dir`. */
export function land(run: Run, tree: Tree, dir: string, { base, head, unlanded, message }: Work): Promise<Landing> {
  const workspace = tree.git;
  if (!workspace) return Promise.resolve({ commit: null, refusal: null, notes: [] });
  const { git } = workspace;
  return once(join(dir, 'landing.json'), async () => {
    const before = unlanded.paths.map((path) => stampOf(join(git.root, path)));
    const { restage, withheld, notes, checked } = await once(join(dir, 'staged.json'), async () => {
      await workspace.unlock();
      const staged = await stageWork(workspace, base, unlanded, tree.managed, makePrivateDir(dir));
      return { ...staged, checked: before.map(({ stamp }) => stamp).join() };
    });
    const partial = withheld.length > 0;
    const stdin = partial
      ? `${message}\nThe checked tree also had edits to ${listSome(withheld)}, which stay uncommitted.\n`
      : message;
    const argv = ['git', 'commit', '--quiet', '--cleanup=whitespace', '--file=-'];
    const command = sandboxed(run, tree, { argv, cwd: git.root, env: git.env, stdin, timeoutMs: 0 });
    const isDone = async (): Promise<boolean> => {
      await workspace.unlock();
      return (await git.resolve('HEAD')) !== head;
    };
    // Work that has passed its checks is committed even when a stop comes in between.
    const result = await runCommand(run, join(dir, 'commit'), command, { isDone, stoppable: false });
    const now = await git.resolve('HEAD');
    const refused = now === head && (await git.hasStaged());
    await workspace.unlock();
    if (refused) await git.run(head ? ['reset', '--quiet'] : ['read-tree', '--empty']);
    await workspace.restage(refused ? base.users : restage);
    const after = unlanded.paths.map((path, index) => stampOf(join(git.root, path), before[index]).stamp);
    return {
      commit: refused || now === base.head ? null : now,
      refusal: refused ? result : null,
      partial,
      rewritten: after.join() !== checked,
      notes,
    };
  });
}
