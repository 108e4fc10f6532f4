// What the page can ask: the service, without anything that names a command, and its own signing in and out.
import type { IncomingMessage } from 'node:http';
import { messageOf, Outdated, RalphError, Refused } from '../loop/errors.js';
import type { Person } from '../loop/roles.js';
import { addDevice, hashOf, listDevices, removeDevice, type Device } from '../service/access/devices.js';
import { CATALOGUE, isName } from '../service/catalogue.js';
import type { Context } from '../service/context.js';
import { redactFor } from '../service/projects/project.js';
import { MachineAway } from '../service/remote/machine.js';
import { createService } from '../service/service.js';
import { PAIRING_MS, type Codes } from './codes.js';
import { HttpError, readJson, requireDevice, requireOrigin } from './guard.js';

export interface Site {
  context: Omit<Context, 'person'>;
  codes: Codes;
  tunnel: string | null;
}

/** The calls that are the page's own, with what each gives. */
export interface OwnCalls {
  signIn: { token: string };
  devices: { person: Person; own: string; devices: Device[]; tunnel: string | null };
  pair: { url: string; minutes: number };
  signOut: { removed: boolean };
}

/** A call that was let in and could not be done is no failure of HTTP, and has the status 200. */
export type Reply = { value: unknown } | { error: { kind: 'outdated' | 'away' | 'failed'; message: string } };

type Caller = ReturnType<typeof requireDevice>;

function signIn({ codes }: Site, { code, key, label }: Record<string, unknown>): OwnCalls['signIn'] {
  const keyHash = typeof code === 'string' ? codes.use(code) : typeof key === 'string' ? hashOf(key) : null;
  const token = keyHash && addDevice(keyHash, typeof label === 'string' ? label : 'A browser');
  if (token) return { token };
  throw new HttpError(401, code ? 'That link has been used, or is too old.' : 'This machine knows no such key.');
}

const devicesOf = ({ person }: Caller): Device[] =>
  listDevices().filter((each) => person.role === 'owner' || each.person.name === person.name);

function pair({ codes, tunnel }: Site, { keyHash }: Caller): OwnCalls['pair'] {
  if (!tunnel) throw new RalphError('A phone needs a tunnel. Start the page with `ralph-client web --url ADDRESS`.');
  return { url: codes.linkFor(tunnel, keyHash, PAIRING_MS), minutes: PAIRING_MS / 60_000 };
}

function callService({ context }: Site, { person }: Caller, name: string, input: object): Promise<unknown> {
  if (!isName(name) || CATALOGUE[name].kind === 'stream') throw new HttpError(404, 'There is no such call.');
  if (CATALOGUE[name].role === 'owner' || 'settings' in input)
    throw new Refused('Refused: the page cannot name a command or change a budget, whoever is signed in.');
  return (createService({ ...context, person })[name] as (input: object) => Promise<unknown>)(input);
}

function callAs(site: Site, caller: Caller, name: string, input: Record<string, unknown>): unknown {
  if (name === 'devices')
    return {
      person: caller.person,
      own: caller.id,
      devices: devicesOf(caller),
      tunnel: site.tunnel,
    } satisfies OwnCalls['devices'];
  if (name === 'pair') return pair(site, caller);
  if (name === 'signOut')
    return {
      removed: devicesOf(caller).some(({ id }) => id === input.id && removeDevice(id)),
    } satisfies OwnCalls['signOut'];
  return callService(site, caller, name, input);
}

export async function answerCall(site: Site, request: IncomingMessage, name: string): Promise<Reply> {
  const caller = name === 'signIn' ? null : requireDevice(request);
  if (!isName(name) || CATALOGUE[name].kind === 'action') requireOrigin(request);
  const input = await readJson(request);
  try {
    return { value: caller ? await callAs(site, caller, name, input) : signIn(site, input) };
  } catch (error) {
    if (error instanceof HttpError) throw error;
    if (error instanceof Refused) throw new HttpError(403, error.message);
    const kind = error instanceof Outdated ? 'outdated' : error instanceof MachineAway ? 'away' : 'failed';
    return { error: { kind, message: redactFor(input.loop, messageOf(error)) } };
  }
}
