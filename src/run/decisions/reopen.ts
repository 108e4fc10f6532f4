// Opens a landed task again and leaves its code in place, so that the agent can see to a person's comments on it.
import { oneLine } from '../../loop/format.js';
import { treeOfCommit } from '../git/commits.js';
import { land } from '../landing/queue.js';
import type { Choice } from '../store/decisions.js';
import { subjectForNoTask } from '../verify/check-commit.js';
import { mainOf } from '../workspace/work-dir.js';
import { BY_TRAILER } from './commits.js';
import { nothingChangedError, type DecisionRun } from './decision-run.js';
import { decideOnWork, draftReopened } from './landed-work.js';

/** `choice` goes on record together with the commit. */
export function reopenTask(
  run: DecisionRun,
  taskFile: string | null,
  id: string,
  choice: Choice,
): Promise<{ notes: string[] }> {
  return decideOnWork(run, { taskFile, id, verb: 'comment' }, async (target, family) => {
    const { name } = family.known;
    const message = `Reopen "${oneLine(name.title)}" for comments\n\n${BY_TRAILER}: ${run.by}\n`;
    const landing = await land(target, {
      why: 'reopen',
      owner: null,
      decision: { id: run.ref.run, tasks: family.members.map((each) => each.name), choice, by: run.by },
      // Only the plan changes.
      subject: subjectForNoTask([], run.path('landing')),
      hooks: null,
      draft: async (tip) =>
        draftReopened(target, family, { tip, code: await treeOfCommit(mainOf(target), tip), message }),
    });
    if (landing.kind !== 'landed') throw nothingChangedError(landing, (paths) => `${paths} cannot be merged.`);
    return { notes: landing.notes };
  });
}
