import { addressOf } from './cluster.js';
import { Machine } from './machine.js';

/** A second home that has only the address of `owner`'s runtime, and a key with that person's name. */
export async function teammateOf(owner: Machine, name: string, role: 'view' | 'decide'): Promise<Machine> {
  const { key } = await owner.json(['access', 'add', name, '--role', role]);
  return new Machine({ TEMPORAL_ADDRESS: await addressOf(owner), RALPH_KEY: key });
}
