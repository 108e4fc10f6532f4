import { hostName } from '../../host/home.js';
import { UsageError } from '../../loop/errors.js';
import { answerTask, currentHold } from '../../run/plan/project-tasks.js';
import { commandLine } from '../../loop/command-line.js';
import { listLoops, newId } from '../../run/store/paths.js';
import { unendedRuns } from '../../run/store/run-record.js';
import type { Invocation } from '../invocation.js';
import { loopHere, nameAndWords, pickName } from '../../service/projects/names.js';
import { checkText } from '../option-values.js';
import { openProject, tellLoop } from '../../service/projects/project.js';
import { print, printJson } from '../terminal.js';

/** The loop on this machine that is meant, if it is on this one. */
function localName({ dir }: Invocation, given: string | undefined): string | null {
  const name = given === undefined ? loopHere(dir) : pickName(given, listLoops());
  return name?.endsWith(`@${hostName()}`) ? name : null;
}

/** With no loop running there is no interview, so an answer is meant for the task that has asked. */
function taskThatAsks(invocation: Invocation): string | undefined {
  const project = openProject(invocation);
  const asking = project.tasks.filter((known) => currentHold(known, project)?.question).map(({ id }) => id);
  if (asking.length > 1) throw new UsageError(`Several tasks have asked: ${asking.join(', ')}. Name one with --task.`);
  return asking[0];
}

async function answerHere(invocation: Invocation, task: string, text: string): Promise<Record<string, string>> {
  const project = openProject(invocation);
  const { id } = answerTask(project.loop, project.dir, { id: newId(), task, text });
  const named = loopHere(invocation.dir) === project.loop ? [] : ['--loop', String(invocation.options.loop)];
  const message = (await tellLoop(invocation, project))
    ? `Answered. The running loop has it for the next prompt of ${id}.`
    : `Answered. The next run takes ${id} up; for one now: ${commandLine('retry', id, ...named)}`;
  return { workflowId: project.loop, task: id, message };
}

async function answerThrough(
  invocation: Invocation,
  task: string | undefined,
  text: string,
): Promise<Record<string, string>> {
  const loop = await (await import('../reach.js')).reachLoop(invocation);
  await loop.answer(text, { task });
  return { workflowId: loop.name, ...(task && { task }), message: 'Answered.' };
}

export async function answer(given: Invocation): Promise<void> {
  const [name = given.options.loop, words] = nameAndWords(given);
  const invocation = { ...given, options: { ...given.options, loop: name } };
  const text = checkText('answer', words.join(' '));
  const named = typeof given.options.task === 'string' ? given.options.task : undefined;
  const local = localName(invocation, typeof name === 'string' ? name : undefined);
  const isImplied = named === undefined && local && unendedRuns(local).length === 0;
  const task = isImplied ? taskThatAsks(invocation) : named;
  const result = await (local && task !== undefined
    ? answerHere(invocation, task, text)
    : answerThrough(invocation, task, text));
  if (given.options.json) printJson(result);
  else print(result.message ?? '');
}
