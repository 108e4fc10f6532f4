import { commandLine, projectOf } from '../../loop/command-line.js';
import { checkText } from '../../service/actions/text.js';
import { loopHere } from '../../service/projects/names.js';
import { serviceOf } from '../context.js';
import type { Invocation } from '../invocation.js';
import { nameAndWords } from '../names.js';
import { print, printJson } from '../terminal.js';

export async function answer(invocation: Invocation): Promise<void> {
  const { options, dir } = invocation;
  const [loop, words] = nameAndWords(invocation);
  const asked = {
    loop,
    text: checkText('answer', words.join(' ')),
    task: typeof options.task === 'string' ? options.task : undefined,
    version: invocation.version,
  };
  const { workflowId, task, isRunning } = await serviceOf(invocation).answer(asked);
  const named = loop === undefined || loopHere(dir) === workflowId ? [] : ['--loop', loop];
  const message = !task
    ? 'Answered.'
    : task === projectOf(workflowId)
      ? `Answered. ${task} goes on.`
      : isRunning
        ? `Answered. The running loop has it for the next prompt of ${task}.`
        : `Answered. The next run builds ${task}. To start one now: ${commandLine('retry', task, ...named)}`;
  if (options.json) printJson({ workflowId, ...(task && { task }), message });
  else print(message);
}
