import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homePath, loopNameOf } from '../../host/home.js';
import { RalphError } from '../../loop/errors.js';
import { findTaskFile, namedTaskFile, noTaskFileRemedy, readTaskText } from '../../run/plan/task-source.js';
import { describeUnchecked, findChecks } from '../../run/plan/project-files.js';
import { checkoutPath } from '../../run/store/paths.js';
import { resolveSettings } from '../../settings/resolve.js';
import { parsePlan } from '../../tasks/registry.js';
import { survey } from '../../tasks/select.js';
import type { Task } from '../../tasks/types.js';
import { withTaskFileChoice } from '../choose-task-file.js';
import type { Invocation } from '../invocation.js';
import { print, printJson, say } from '../terminal.js';
import type { TaskRecord } from '../views/task-history-text.js';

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

/** By task id. The code for it loads only where a loop has run, which keeps a first look fast. */
async function readHistories(dir: string, file: string): Promise<Map<string, { record: TaskRecord; lines: string[] }>> {
  if (!existsSync(homePath('checkouts')) || !existsSync(checkoutPath(loopNameOf(dir)))) return new Map();
  return (await import('../views/task-history-text.js')).taskHistories(loopNameOf(dir), dir, file);
}

export async function tasks({ args, options, flags, dir, env }: Invocation): Promise<void> {
  const { settings } = resolveSettings(dir, flags, env);
  const file =
    (args[0] && namedTaskFile(dir, args[0])) ??
    (await withTaskFileChoice(
      options,
      (chosen) => chosen ?? findTaskFile({ dir, settings, env, branch: currentBranch(dir) }),
    ));
  if (file === null) throw new RalphError(`No task file was found. ${noTaskFileRemedy(dir, settings)}`);
  const text = readTaskText(dir, file);
  if (text === null) throw new RalphError(`The task file ${file} does not exist.`);
  const plan = parsePlan(file, text);
  const { format, reading, problems } = plan;
  const { total, done, open, blocked, ready, held } = survey(plan);
  const next = ready[0] ? { id: ready[0].id, title: ready[0].title } : null;
  const { commands: checks, source } = findChecks(dir, settings);
  const histories = await readHistories(dir, file);
  const warnings = describeUnchecked(dir, [...checks, ...settings['hidden-check']]);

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
      history: histories.get(task.id)?.record ?? null,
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
  if (total > 0) print(plan.tasks.flatMap((task) => [line(task), ...(histories.get(task.id)?.lines ?? [])]).join('\n'));
  print(
    `${file} (${format}): ${done} of ${total} done, ${open} open${blocked > 0 ? `, of which ${blocked} blocked` : ''}`,
    'bold',
  );
  print(checks.length > 0 ? `Checks, from ${source}: ${checks.join('; ')}` : 'No checks are known.');
}
