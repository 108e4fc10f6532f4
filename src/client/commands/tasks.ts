import { execFileSync } from 'node:child_process';
import { RalphError } from '../../loop/errors.js';
import { findChecks, findTaskFile, noTaskFileRemedy, readTaskText } from '../../run/project.js';
import { resolveSettings } from '../../settings/resolve.js';
import { parsePlan } from '../../tasks/registry.js';
import { survey } from '../../tasks/select.js';
import type { Task } from '../../tasks/types.js';
import type { Invocation } from '../invocation.js';
import { print, printJson, say } from '../terminal.js';

/** Loading the git libraries would take longer than the rest of this command. */
function currentBranch(dir: string): string | null {
  try {
    return (
      execFileSync('git', ['branch', '--show-current'], { cwd: dir, encoding: 'utf8', stdio: 'pipe' }).trim() || null
    );
  } catch {
    return null;
  }
}

export function tasks({ args, options, flags, dir, env }: Invocation): void {
  const { settings } = resolveSettings(dir, flags, env);
  const file = args[0] ?? findTaskFile(dir, settings, currentBranch(dir));
  if (file === null) throw new RalphError(`No task file was found. ${noTaskFileRemedy(dir, settings)}`);
  const text = readTaskText(dir, file);
  if (text === null) throw new RalphError(`The task file ${file} does not exist.`);
  const plan = parsePlan(file, text);
  const { format, reading, problems } = plan;
  const { total, done, open, blocked, ready, held } = survey(plan);
  const next = ready[0] ? { id: ready[0].id, title: ready[0].title } : null;
  const { commands: checks, source } = findChecks(dir, settings);

  for (const problem of problems) say(problem, 'yellow');
  if (reading === 'empty') say(`${file} has no tasks yet. Write them with \`ralph-client start plan\`.`, 'yellow');
  if (reading === 'free-form')
    say(`${file} has no list of tasks that can be read for sure. It runs as a free-form plan.`, 'yellow');
  if (options.json) {
    const listed = plan.tasks.map((task) => ({
      id: task.id,
      title: task.title,
      line: task.line,
      done: task.done,
      hold: task.hold,
      dependsOn: task.dependsOn,
    }));
    return printJson({ file, format, reading, total, done, open, blocked, next, checks, problems, tasks: listed });
  }
  const reasons = new Map(held.map(({ task, why }) => [task, why]));
  const line = (task: Task): string => {
    const note = task === ready[0] ? 'next' : !task.done && (reasons.get(task) ?? task.hold);
    const suffix = note && !task.title.endsWith(`(${note})`) ? ` (${note})` : '';
    return `[${task.done ? 'x' : ' '}] ${task.hasOwnId ? `${task.id} ` : ''}${task.title}${suffix}`;
  };
  if (total > 0) print(plan.tasks.map(line).join('\n'));
  print(
    `${file} (${format}): ${done} of ${total} done, ${open} open${blocked > 0 ? `, of which ${blocked} blocked` : ''}`,
    'bold',
  );
  print(checks.length > 0 ? `Checks, from ${source}: ${checks.join('; ')}` : 'No checks are known.');
}
