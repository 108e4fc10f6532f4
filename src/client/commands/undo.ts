import { RalphError } from '../../loop/errors.js';
import { plural } from '../../loop/format.js';
import { EXIT_CODES } from '../../loop/outcomes.js';
import { findTask } from '../../run/plan/project-tasks.js';
import { planRun } from '../../run/start/request.js';
import { undoTask, type Undone } from '../../run/undo/undo.js';
import type { Invocation } from '../invocation.js';
import { checkText } from '../option-values.js';
import { inheritedFlags, openProject, recordOf } from '../projects.js';
import { printJson, printLines } from '../terminal.js';
import type { Line } from '../views/status-text.js';

function linesOf(id: string, { branch, reverted, commit, reopened, dependants, checks, notes }: Undone): Line[] {
  const where = commit ? ` in ${commit.slice(0, 7)}${branch ? ` on ${branch}` : ''}` : '';
  const failed = checks.filter(({ passed }) => !passed);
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
    ...failed.flatMap(({ command, output }): Line[] => [
      [`Without that work, \`${command}\` fails:`, 'red'],
      [output.trimEnd()],
    ]),
    ...(failed.length === 0 ? [[checks.length > 0 ? 'The checks pass.' : 'No checks are known.'] as Line] : []),
  ];
}

export async function undo(invocation: Invocation): Promise<number> {
  const { args, options, env } = invocation;
  const [given = '', ...words] = args;
  const reason = words.length > 0 ? checkText('reason', words.join(' ')) : '';
  const project = openProject(invocation);
  const known = findTask(project, given);
  if (project.problem) throw new RalphError(project.problem);
  if (!known.name.id && project.tasks.some((other) => other !== known && known.matches(other.name)))
    throw new RalphError(
      `Another task is also called "${known.name.title}", so their commits cannot be told apart. Revert them with git.`,
    );

  const inherited = inheritedFlags(recordOf(project.loop, known.attempts.at(-1)?.run), env);
  const flags = { ...inherited, 'max-duration': 0, ...invocation.flags };
  const { record } = await planRun({ dir: project.dir, words: ['build'], flags, env });
  const undone = await undoTask(record, project, known, reason);
  if (options.json) printJson({ workflowId: project.loop, task: known.id, ...undone });
  else await printLines(linesOf(known.id, undone));
  return undone.checks.every(({ passed }) => passed) ? 0 : EXIT_CODES['needs-human'];
}
