import { commandLine } from '../../loop/command-line.js';
import { RalphError } from '../../loop/errors.js';
import { listSome, plural } from '../../loop/format.js';
import { undoTask, type Undone } from '../../run/decisions/undo.js';
import { findTask } from '../../run/plan/project-tasks.js';
import { checkLines, decideHere, exitCodeFor } from '../deciding.js';
import type { Invocation } from '../invocation.js';
import { checkText } from '../option-values.js';
import { openProject } from '../../service/projects/project.js';
import { printJson, printLines } from '../terminal.js';
import type { Line } from '../views/status-text.js';

function linesOf(id: string, { branch, reverted, commit, reopened, dependants, checks, notes }: Undone): Line[] {
  const where = commit ? ` in ${commit.slice(0, 7)}${branch ? ` on ${branch}` : ''}` : '';
  const done = dependants.filter((each) => each.done).map((each) => each.id);
  if (reverted.length === 0) {
    const first = done.length > 0 ? `Undo ${listSome(done)} first. ` : '';
    return [
      [`Nothing was changed, because the checks would fail without ${id}.`, 'bold'],
      ...checkLines(checks, 'Without that work,'),
      [`${first}To undo it all the same, run \`${commandLine('undo', id, '--validate', 'true')}\`.`],
    ];
  }
  return [
    [
      `Reverted ${plural(reverted.length, 'commit')} of ${id}${where}.${reopened ? ' The task is open again.' : ''}`,
      'bold',
    ],
    ...reverted.map((each): Line => [`  ${each.commit.slice(0, 7)} ${each.subject}`, 'dim']),
    ...dependants.map((each): Line => [
      `! ${each.id} depends on it, and ${each.done ? 'stays done' : 'waits for it'}: ${each.title}`,
      'yellow',
    ]),
    ...notes.map((note): Line => [`! ${note}`, 'yellow']),
    ...checkLines(checks, 'Without that work,'),
  ];
}

export async function undo(invocation: Invocation): Promise<number> {
  const { args, options } = invocation;
  const [given = '', ...words] = args;
  const reason = words.length > 0 ? checkText('reason', words.join(' ')) : '';
  const project = openProject(invocation);
  const known = findTask(project, given);
  if (project.problem) throw new RalphError(project.problem);
  if (!known.name.id && project.tasks.some((other) => other !== known && known.matches(other.name)))
    throw new RalphError(
      `Another task is also called "${known.name.title}", so their commits cannot be told apart. Revert them with git.`,
    );

  const undone = await decideHere(invocation, project, known.attempts.at(-1)?.run, (run) =>
    undoTask(run, project.taskFile, known.id, reason),
  );
  if (options.json) printJson({ workflowId: project.loop, task: known.id, ...undone });
  else await printLines(linesOf(known.id, undone));
  return exitCodeFor(undone.checks);
}
