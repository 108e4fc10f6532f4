import { readPlan } from '../../service/local/plan.js';
import { survey } from '../../tasks/select.js';
import type { Task } from '../../tasks/types.js';
import { withTaskFileChoice } from '../choose-task-file.js';
import type { Invocation } from '../invocation.js';
import { print, printJson, say } from '../terminal.js';
import { historyLines } from '../views/task-history-text.js';

export async function tasks(invocation: Invocation): Promise<void> {
  const { args, options } = invocation;
  const {
    file,
    plan,
    checks,
    source,
    warnings,
    histories,
    next: steps,
  } = await withTaskFileChoice(options, (chosen) => readPlan(invocation, { named: args[0], chosen }));
  const { format, reading, problems } = plan;
  const { total, done, open, blocked, ready, held } = survey(plan);
  const next = ready[0] ? { id: ready[0].id, title: ready[0].title } : null;

  for (const line of [...problems, ...warnings]) say(line, 'yellow');
  if (reading === 'empty') say(`${file} has no tasks yet. Write them with \`ralph-client start plan\`.`, 'yellow');
  if (reading === 'free-form')
    say(`${file} has no list of tasks that can be read for sure. It runs as a free-form plan.`, 'yellow');
  if (options.json) {
    const listed = plan.tasks.map((task) => ({
      id: task.id,
      title: task.title,
      ...(task.file !== undefined && { file: task.file }),
      line: task.line,
      done: task.done,
      hold: task.hold,
      dependsOn: task.dependsOn,
      verify: task.verify,
      model: task.model,
      history: histories.get(task.id) ?? null,
    }));
    return printJson({
      file,
      format,
      reading,
      total,
      done,
      open,
      blocked,
      next,
      checks,
      problems,
      warnings,
      tasks: listed,
    });
  }
  const reasons = new Map(held.map(({ task, why }) => [task, why]));
  const line = (task: Task): string => {
    const note = task === ready[0] ? 'next' : !task.done && (reasons.get(task) ?? task.hold);
    const suffix = note && !task.title.endsWith(`(${note})`) ? ` (${note})` : '';
    return `[${task.done ? 'x' : ' '}] ${task.hasOwnId ? `${task.id} ` : ''}${task.title}${suffix}`;
  };
  const linesOf = (task: Task): string[] => {
    const history = histories.get(task.id);
    return [
      line(task),
      ...(history
        ? historyLines(
            task,
            history,
            steps.find((step) => step.task === task.id),
          )
        : []),
    ];
  };
  if (total > 0) print(plan.tasks.flatMap(linesOf).join('\n'));
  print(
    `${file} (${format}): ${done} of ${total} done, ${open} open${blocked > 0 ? `, of which ${blocked} blocked` : ''}`,
    'bold',
  );
  print(checks.length > 0 ? `Checks, from ${source}: ${checks.join('; ')}` : 'No checks are known.');
}
