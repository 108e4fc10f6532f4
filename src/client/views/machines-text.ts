import type { Machine } from '../../service/remote/machine.js';
import type { Line } from './status-text.js';

export const unheardOf = (machines: Machine[]): Machine[] => machines.filter(({ state }) => state !== 'on');

/** One for each machine whose projects are missing from an answer. */
export const machineLines = (machines: Machine[]): Line[] =>
  unheardOf(machines).map(({ name, state, problem }) => [
    state === 'off'
      ? `! ${problem} Its projects are not shown.`
      : `! The projects of ${name} are not shown. ${problem}`,
    'yellow',
  ]);
