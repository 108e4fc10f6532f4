import { projectOf } from '../../loop/command-line.js';
import { UsageError } from '../../loop/errors.js';
import { answerTask, currentSetAside } from '../../run/plan/project-tasks.js';
import { addRequest, hasRequest } from '../../run/store/control-requests.js';
import { newId } from '../../run/store/paths.js';
import { unendedRuns } from '../../run/store/run-record.js';
import type { Input, ProjectInput } from '../catalogue.js';
import type { Context } from '../context.js';
import { requestNamed } from '../projects/names.js';
import { openProject, tellLoop } from '../projects/project.js';
import { ifCurrent, taskMatter, type Matter } from './current.js';
import { checkText } from './text.js';

export interface Answered {
  workflowId: string;
  /** Null for the interview. For a request, its name. */
  task: string | null;
  /** Whether a running loop has it. If not, the next run does. */
  isRunning: boolean;
}

/** With no loop running there is no interview, so an answer is meant for the task that has asked. */
function taskThatAsks(loop: string): string | undefined {
  const project = openProject(loop);
  const asking = project.tasks.filter((known) => currentSetAside(known, project)?.question).map(({ id }) => id);
  if (asking.length > 1) throw new UsageError(`Several tasks have asked: ${asking.join(', ')}. Name one with --task.`);
  return asking[0];
}

export async function signalAnswer(context: Context, { loop, text }: Input<'answer'>): Promise<Answered> {
  const answer = checkText('answer', text);
  const handle = await (await import('../cluster/reach.js')).reachLoop(context, loop);
  await handle.signalAnswer(answer);
  return { workflowId: handle.name, task: null, isRunning: true };
}

/** The loop takes a moment to write an answer into the interview, so one that is on its way counts too. */
async function answerInterview(context: Context, input: ProjectInput<'answer'>): Promise<Answered> {
  const { waitOf } = await import('../../run/report/waiting.js');
  const [ref, id] = [unendedRuns(input.loop).at(-1), `answer-${input.version ?? newId()}`];
  const matter: Matter = {
    name: 'the interview',
    versionNow: () => (ref && hasRequest(ref, id) ? null : (waitOf(input.loop)?.version ?? null)),
  };
  return ifCurrent(input, matter, async () => {
    const answered = await signalAnswer(context, input);
    if (ref) addRequest(ref, id, { kind: 'answer' }, context.person.name);
    return answered;
  });
}

export async function answer(context: Context, input: ProjectInput<'answer'>): Promise<Answered> {
  const { loop } = input;
  const text = checkText('answer', input.text);
  if (requestNamed(loop)) {
    await (await import('../requests/decide.js')).answerRequest(context, input, text);
    return { workflowId: loop, task: projectOf(loop), isRunning: true };
  }
  const task = input.task ?? (unendedRuns(loop).length === 0 ? taskThatAsks(loop) : undefined);
  if (task === undefined) return answerInterview(context, input);
  return ifCurrent(input, taskMatter(loop, task), async () => {
    const project = openProject(loop);
    const { id } = answerTask(loop, project.dir, { id: newId(), task, text }, context.person.name);
    return { workflowId: loop, task: id, isRunning: await tellLoop(context, project) };
  });
}
