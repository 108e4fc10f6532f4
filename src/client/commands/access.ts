import { UsageError } from '../../loop/errors.js';
import { formatTime } from '../../loop/format.js';
import { listDevices, removeDevice } from '../../service/access/devices.js';
import { addMember, listMembers, removeMember } from '../../service/access/people.js';
import type { Invocation } from '../invocation.js';
import { columns, print, printJson, say } from '../terminal.js';

export function add({ args: [given = ''], options }: Invocation): void {
  const { name, role, key } = addMember(given, options.role);
  if (options.json) return printJson({ name, role, key });
  say(`${name} may now ${role}. Give them this key, for RALPH_KEY or to sign in to the page:`);
  print(key);
}

export function list({ options }: Invocation): void {
  const [people, devices] = [listMembers().map(({ name, role, addedAt }) => ({ name, role, addedAt })), listDevices()];
  if (options.json) return printJson({ people, devices });
  const peopleRows = people.map(({ name, role, addedAt }) => [name, role, formatTime(addedAt)]);
  const deviceRows = devices.map(({ id, person, label, addedAt }) => [id, person.name, label, formatTime(addedAt)]);
  print(people.length > 0 ? columns([['NAME', 'ROLE', 'ADDED'], ...peopleRows]) : 'Nobody else has a key.');
  if (devices.length > 0) print(`\n${columns([['DEVICE', 'OF', 'BROWSER', 'SIGNED IN'], ...deviceRows])}`);
}

export function remove({ args: [given = ''], options }: Invocation): void {
  const member = removeMember(given);
  if (!member && !removeDevice(given))
    throw new UsageError(`No person or device is called ${JSON.stringify(given)}. See \`ralph-client access list\`.`);
  if (options.json) printJson({ removed: member?.name ?? given });
  else
    print(
      member
        ? `The key of ${member.name} no longer works, and their browsers are signed out.`
        : 'That browser is signed out.',
    );
}
