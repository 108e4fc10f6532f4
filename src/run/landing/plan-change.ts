// Commits the user's uncommitted plan and specs, so that the first task starts from them.
import { pathsOf } from '../../host/git/trees.js';
import { commitForChecks, treeOfCommit } from '../git/commits.js';
import type { PhaseContext } from '../store/phase-state.js';
import { subjectForNoTask } from '../verify/check-commit.js';
import { readOwnership } from '../workspace/ownership.js';
import { readFolder } from '../workspace/read-folder.js';
import { mainOf } from '../workspace/work-dir.js';
import { messagesFor } from './message.js';
import { planWithWork, treeWithPlan } from './plan-files.js';
import type { Change } from './queue.js';

/** A commit of it for the checks: the tip itself, where nothing is uncommitted. */
export async function tipWithInputs(context: PhaseContext, tip: string | null): Promise<string> {
  const main = mainOf(context);
  const waiting = readOwnership(main).unlanded.paths;
  const inputs = (await readFolder(main)).files.filter(
    (file) => main.roles.isInput(file) && !waiting.includes(file.path),
  );
  const plan = await planWithWork(context, []);
  const tree = await treeWithPlan(context, tip, { plan, entries: [], inputs: pathsOf(inputs) });
  return tip && tree === (await treeOfCommit(main, tip)) ? tip : commitForChecks(main, tree, tip);
}

/** Lanes see only what is committed, so these land before the first call. The baseline checks them. */
export function planChange(context: PhaseContext): Change {
  const { run, state } = context;
  const facts = {
    id: null,
    title: 'Add the plan',
    finished: true,
    summary: '',
    proposed: [],
    evidence: null,
    flags: [],
  };
  return {
    why: 'add the plan',
    owner: null,
    decision: null,
    subject: subjectForNoTask([], run.path('plan-commit')),
    hooks: { wasMessageRefused: true },
    async draft(tip) {
      const commit = await tipWithInputs(context, tip);
      const messages = commit === tip ? [] : messagesFor(facts, { subjects: state.subjects });
      const tree = await treeOfCommit(mainOf(context), commit);
      const final = {
        tree,
        parents: [tip],
        messages,
        plan: { before: null, after: null },
        progressEntry: '',
        notes: [],
      };
      return { commit, origin: tip, finish: () => Promise.resolve(final) };
    },
  };
}
