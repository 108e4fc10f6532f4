// The queries that every machine answers, and how their answers add up.
import { hostName } from '../host/home.js';
import { hostOf } from '../loop/command-line.js';
import { messageOf } from '../loop/errors.js';
import { sortItems } from '../run/report/inbox-item.js';
import { addUsages, collectUsage } from '../run/report/usage.js';
import { knownCluster } from './cluster/settings.js';
import type { Context } from './context.js';
import { perform, type Result } from './perform.js';
import { findProject, isOnThisMachine } from './projects/find.js';
import { MachineAway, type Machine } from './remote/machine.js';

type Name = 'projects' | 'inbox' | 'requests' | 'usage';

/** `machines` has one entry for each that was asked. What a machine that is not `on` knows is missing from the rest. */
export type Gathered = { [N in Name]: Result<N> & { machines: Machine[] } };

interface Heard {
  machine: Machine;
  results: unknown[];
}

const JOINS: { [N in Name]: (results: Result<N>[], input: object) => Result<N> } = {
  projects: (results) => ({ projects: results.flatMap(({ projects }) => projects) }),
  inbox: (results) => ({ items: sortItems(results.flatMap(({ items }) => items)) }),
  requests: (results) => ({ requests: results.flatMap(({ requests }) => requests) }),
  usage: (results, { days }: { days?: number }) => addUsages(results) ?? collectUsage([], days),
};

function silent(name: string, error: unknown): Heard {
  const state = error instanceof MachineAway ? error.state : 'failed';
  return { machine: { name, isThis: false, state, role: null, problem: messageOf(error) }, results: [] };
}

async function askThis(context: Context, name: Name, input: object): Promise<Heard> {
  const results: unknown[] = [];
  for await (const result of perform(context, name, input)) results.push(result);
  return {
    machine: { name: hostName(), isThis: true, state: 'on', role: context.person.role, problem: null },
    results,
  };
}

async function askOther(context: Context, host: string, name: Name, input: object): Promise<Heard> {
  const { askMachine } = await import('./remote/ask.js');
  const heard: Heard = { machine: { name: host, isThis: false, state: 'on', role: null, problem: null }, results: [] };
  try {
    const answers = askMachine(context, host, name, input, (role) => (heard.machine.role = role));
    for await (const result of answers) heard.results.push(result);
    return heard;
  } catch (error) {
    return silent(host, error);
  }
}

async function askOthers(context: Context, name: Name, input: object): Promise<Heard[]> {
  let address: string | null = null;
  try {
    address = await knownCluster(context);
    if (!address) return [];
    const hosts = await (await import('./remote/machines.js')).listHosts(await context.connect(context.place));
    const others = hosts.filter((host) => host !== hostName());
    return await Promise.all(others.map((host) => askOther(context, host, name, input)));
  } catch (error) {
    // This machine's own projects need no cluster, and no settings.
    return [silent(address ?? 'the cluster', new MachineAway('unreachable', messageOf(error)))];
  }
}

async function askSome(context: Context, name: Name, input: { loop?: string }): Promise<Heard[]> {
  if (input.loop === undefined)
    return (await Promise.all([askThis(context, name, input), askOthers(context, name, input)])).flat();
  const loop = await findProject(context, input.loop);
  const named = { ...input, loop };
  return [await (isOnThisMachine(loop) ? askThis(context, name, named) : askOther(context, hostOf(loop), name, named))];
}

export async function askEveryMachine<N extends Name>(
  context: Context,
  name: N,
  input: { loop?: string },
): Promise<Result<N> & { machines: Machine[] }> {
  const heard = await askSome(context, name, input);
  const joined = JOINS[name](
    heard.flatMap(({ results }) => results as Result<N>[]),
    input,
  );
  return { ...joined, machines: heard.map(({ machine }) => machine) };
}
