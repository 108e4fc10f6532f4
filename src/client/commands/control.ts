// The commands that send one message to a loop.
import { UsageError } from '../../loop/errors.js';
import type { Sent } from '../../service/actions/control.js';
import { checkText } from '../../service/actions/text.js';
import type { Service } from '../../service/service.js';
import { parseChanges } from '../../settings/parse.js';
import { loopIn, serviceOf } from '../context.js';
import type { Handler, Invocation } from '../invocation.js';
import { nameAndWords } from '../names.js';
import { print, printJson } from '../terminal.js';

async function send(invocation: Invocation, act: (service: Service) => Promise<Sent>): Promise<void> {
  const sent = await act(serviceOf(invocation));
  if (invocation.options.json) printJson(sent);
  else print(sent.message);
}

const named = (invocation: Invocation): string | undefined => invocation.args[0] ?? loopIn(invocation);

export const stop: Handler = (invocation) =>
  send(invocation, (service) => service.stop({ loop: named(invocation), now: invocation.options.now === true }));

export const pause: Handler = (invocation) => send(invocation, (service) => service.pause({ loop: named(invocation) }));

export const resume: Handler = (invocation) =>
  send(invocation, (service) => service.resume({ loop: named(invocation) }));

export const approve: Handler = (invocation) =>
  send(invocation, (service) =>
    service.approve({ loop: named(invocation), overwrite: invocation.options.overwrite === true }),
  );

export const steer: Handler = (invocation) => {
  const [loop, words] = nameAndWords(invocation);
  return send(invocation, (service) => service.steer({ loop, text: checkText('guidance', words.join(' ')) }));
};

export const set: Handler = (invocation) => {
  const [loop, pairs] = nameAndWords(invocation);
  const bad = pairs.find((pair) => !pair.includes('='));
  if (bad) throw new UsageError(`set takes KEY=VALUE, got "${bad}".`);
  const values = Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2) as [string, string]));
  parseChanges(values);
  return send(invocation, (service) => service.set({ loop, values }));
};
