// Where things are kept under RALPH_HOME. Names come from workflow input, so each is checked before it is a path.
import { randomBytes } from 'node:crypto';
import { listNames } from '../../host/files.js';
import { homePath, LOOP_NAME } from '../../host/home.js';
import { RalphError } from '../../loop/errors.js';
import type { Phase, RunRef } from '../../loop/facts.js';

export const PLAIN_NAME = /^\w[\w.-]{0,99}$/;

/** A new id sorts after every earlier one. */
export function newId(): string {
  const time = new Date().toISOString().replace(/[-:Z]/g, '').replace(/[T.]/g, '-');
  return `${time}${randomBytes(2).toString('hex')}`;
}

export function checkName(name: string, form = PLAIN_NAME): string {
  if (typeof name !== 'string' || !form.test(name)) throw new RalphError('Refused: that is not a valid name.');
  return name;
}

export function checkoutPath(loop: string, ...parts: string[]): string {
  return homePath('checkouts', checkName(loop, LOOP_NAME), ...parts);
}

export function runPath({ loop, run }: RunRef, ...parts: string[]): string {
  return checkoutPath(loop, 'runs', checkName(run), ...parts);
}

export function callPath(ref: RunRef & { phase: Phase; seq: number }, ...parts: string[]): string {
  return runPath(ref, 'calls', checkName(`${ref.phase}-${String(ref.seq).padStart(4, '0')}`), ...parts);
}

export const listLoops = (): string[] => listNames(homePath('checkouts')).filter((name) => LOOP_NAME.test(name));

/** A checkout's runs, oldest first. */
export const listRuns = (loop: string): RunRef[] =>
  listNames(checkoutPath(loop, 'runs'))
    .filter((run) => PLAIN_NAME.test(run))
    .map((run) => ({ loop, run }));
