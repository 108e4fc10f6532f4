// Comments on the lines of a task's diff go back to the agent as one follow-up.
import { RalphError } from '../../loop/errors.js';
import { clip, oneLine } from '../../loop/format.js';
import { reopenTask } from '../../run/decisions/reopen.js';
import { findTask } from '../../run/plan/project-tasks.js';
import { hasLanded } from '../../run/plan/task-history.js';
import { addDecision, type Choice } from '../../run/store/decisions.js';
import { newId } from '../../run/store/paths.js';
import type { ProjectInput } from '../catalogue.js';
import type { Context } from '../context.js';
import { openProject } from '../projects/project.js';
import { requireBudget } from './budget.js';
import { ifCurrent, taskMatter } from './current.js';
import { inDecisionRun, requireOwnCommits } from './landing.js';
import { runAgain, type Retried } from './retry.js';
import { checkText } from './text.js';

const CODE_CHARS = 200;

function followUpOf({ comments }: ProjectInput<'comment'>): string {
  const parts = comments.map(({ file, line, isRemoved, code = '', text }) => {
    const quoted = code.trim() && `\n> ${clip(oneLine(code), CODE_CHARS)}`;
    return `${oneLine(file)}, ${isRemoved ? 'removed ' : ''}line ${line}:${quoted}\n${checkText('comment', text)}`;
  });
  return checkText('follow-up', parts.join('\n\n'));
}

/** Work that has landed stays, and its task is opened again. Work that was kept is where the agent goes on from. */
export function comment(context: Context, input: ProjectInput<'comment'>): Promise<Retried> {
  const { loop, task } = input;
  const choice: Choice = { kind: 'answer', text: followUpOf(input), question: null, isReview: true };
  return ifCurrent(input, taskMatter(loop, task), async () => {
    const project = openProject(loop);
    const known = findTask(project, task);
    const run = known.attempts.at(-1)?.run;
    requireBudget(context, project, [known]);
    if (known.task?.done || hasLanded(known)) {
      if (!known.task) throw new RalphError(`${known.id} is not in your plan, so it cannot be opened again.`);
      requireOwnCommits(project, known);
      await inDecisionRun(context, project, { run }, (decision) =>
        reopenTask(decision, project.taskFile, known.id, choice),
      );
    } else {
      addDecision(loop, newId(), known.name, choice, context.person.name);
    }
    return runAgain(context, project, [known]);
  });
}
