// The one way in for the command line, the library and the page. It takes each call to the machine that can answer it.
import { loopNameOf } from '../host/home.js';
import { hostOf } from '../loop/command-line.js';
import { CATALOGUE, type Input, type Name } from './catalogue.js';
import type { Context } from './context.js';
import { askEveryMachine, type Gathered } from './gather.js';
import { admit, perform, type Result } from './perform.js';
import { findProject, isOnThisMachine } from './projects/find.js';
import { MachineAway } from './remote/machine.js';

export type Output<N extends Name> = N extends keyof Gathered ? Gathered[N] : Result<N>;

type Method<N extends Name> = (
  ...input: object extends Input<N> ? [input?: Input<N>] : [input: Input<N>]
) => Result<N> extends AsyncGenerator ? Result<N> : Promise<Output<N>>;

export type Service = { [N in Name]: Method<N> };

/** The interview takes an answer from anyone who reaches the cluster, also while its machine is off. */
function isBareAnswer(name: Name, input: object): input is Input<'answer'> {
  const { task, version } = input as Input<'answer'>;
  return name === 'answer' && task === undefined && version === undefined;
}

async function* callThere(context: Context, name: Name, input: { loop: string }): AsyncGenerator<unknown> {
  const { askMachine } = await import('./remote/ask.js');
  try {
    yield* askMachine(context, hostOf(input.loop), name, input);
  } catch (error) {
    if (!(error instanceof MachineAway) || !isBareAnswer(name, input)) throw error;
    yield await (await import('./actions/answer.js')).signalAnswer(context, input);
  }
}

async function* call(context: Context, name: Name, given: unknown): AsyncGenerator<unknown, void> {
  const input = admit(context.person, name, given);
  const { reach } = CATALOGUE[name];
  if (reach === 'cluster') {
    yield* perform(context, name, input);
  } else if (reach === 'all') {
    yield await askEveryMachine(context, name as keyof Gathered, input);
  } else if (reach === 'folder' && input.loop === undefined && context.isAtPlace) {
    yield* perform(context, name, { ...input, loop: loopNameOf(context.place.dir) });
  } else {
    const loop = await findProject(context, input.loop, { onCluster: reach === 'loop' });
    yield* (isOnThisMachine(loop) ? perform : callThere)(context, name, { ...input, loop });
  }
}

async function onlyValueOf(values: AsyncIterable<unknown>): Promise<unknown> {
  let result: unknown;
  for await (const value of values) result = value;
  return result;
}

export function createService(context: Context): Service {
  const methods = (Object.keys(CATALOGUE) as Name[]).map((name) => [
    name,
    (input: unknown) => {
      const values = call(context, name, input);
      return CATALOGUE[name].kind === 'stream' ? values : onlyValueOf(values);
    },
  ]);
  return Object.fromEntries(methods) as Service;
}
