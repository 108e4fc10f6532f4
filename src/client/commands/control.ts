// The commands that send one message to a loop.
import { UsageError } from '../../loop/errors.js';
import { parseChanges } from '../../settings/parse.js';
import type { Handler, Invocation } from '../invocation.js';
import type { Loop } from '../../service/cluster/loop-handle.js';
import { nameAndWords } from '../../service/projects/names.js';
import { reachLoop } from '../reach.js';
import { print, printJson } from '../terminal.js';

async function send(
  invocation: Invocation,
  name: string | undefined,
  act: (loop: Loop) => Promise<void>,
  message: string,
): Promise<void> {
  const loop = await reachLoop(invocation, name);
  await act(loop);
  if (invocation.options.json) printJson({ workflowId: loop.name, message });
  else print(message);
}

export const stop: Handler = (invocation) => {
  const now = invocation.options.now === true;
  const message = now ? 'Stopping now. The work so far is kept.' : 'Stopping after the current iteration.';
  return send(invocation, invocation.args[0], (loop) => loop.stop({ now }), message);
};

export const pause: Handler = (invocation) =>
  send(invocation, invocation.args[0], (loop) => loop.pause(), 'Pausing after the current iteration.');

export const resume: Handler = (invocation) =>
  send(invocation, invocation.args[0], (loop) => loop.resume(), 'Going on.');

export const approve: Handler = (invocation) =>
  send(
    invocation,
    invocation.args[0],
    (loop) => loop.approve({ overwrite: invocation.options.overwrite === true }),
    'Approved.',
  );

export const steer: Handler = (invocation) => {
  const [name, words] = nameAndWords(invocation);
  return send(invocation, name, (loop) => loop.steer(words.join(' ')), 'That goes into the next prompt.');
};

export const set: Handler = (invocation) => {
  const [name, pairs] = nameAndWords(invocation);
  const bad = pairs.find((pair) => !pair.includes('='));
  if (bad) throw new UsageError(`set takes KEY=VALUE, got "${bad}".`);
  const values = Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2) as [string, string]));
  parseChanges(values);
  return send(invocation, name, (loop) => loop.set(values), `Set ${pairs.join(', ')}.`);
};
