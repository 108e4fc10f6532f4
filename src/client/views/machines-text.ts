import type { Machine } from '../../service/remote/machine.js';
import type { Line } from './status-text.js';

export const unheardOf = (machines: Machine[]): Machine[] => machines.filter(({ state }) => state !== 'on');

function describeUnheard({ name, state, problem }: Machine): string {
  if (state === 'off') return `${problem} Its projects are not shown.`;
  const why = state === 'no-key' ? 'RALPH_KEY has no key for that machine.' : problem;
  return `The projects of ${name} are not shown. ${why}`;
}

/** One for each machine whose projects are missing from an answer. */
export const machineLines = (machines: Machine[]): Line[] =>
  unheardOf(machines).map((machine) => [`! ${describeUnheard(machine)}`, 'yellow']);
