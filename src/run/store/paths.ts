// Where things are kept under RALPH_HOME. Names come from workflow input, so each is checked before it is a path.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { listNames } from '../../host/files.js';
import { homePath, LOOP_NAME } from '../../host/home.js';
import { folderPartOf } from '../../loop/command-line.js';
import { RalphError } from '../../loop/errors.js';
import type { Phase, RunRef } from '../../loop/facts.js';
import { projectOf } from '../../loop/command-line.js';

export const PLAIN_NAME = /^\w[\w.-]{0,99}$/;

export function newId(atMs = Date.now()): string {
  const time = new Date(atMs).toISOString().replace(/[-:Z]/g, '').replace(/[T.]/g, '-');
  return `${time}${randomBytes(2).toString('hex')}`;
}

/** It sorts after the checkout's earlier runs, even if the clock has gone back. */
export function newRunId(loop: string): string {
  const id = /^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)-(\d{3}).*/;
  const lastMs = Date.parse(listRuns(loop).at(-1)?.run.replace(id, '$1-$2-$3T$4:$5:$6.$7Z') ?? '');
  return newId(Math.max(Date.now(), lastMs + 1 || 0));
}

export function checkName(name: string, form = PLAIN_NAME): string {
  if (typeof name !== 'string' || !form.test(name)) throw new RalphError('Refused: that is not a valid name.');
  return name;
}

/** A host of a pool does another machine's work as a guest loop. No home is called this. */
export const GUEST_HOST = 'pool';

export const isGuestLoop = (loop: string): boolean => loop.endsWith(`@${GUEST_HOST}`);

/** Guests are kept apart, so that this machine's lists, caps and usage leave them out. */
export function checkoutPath(loop: string, ...parts: string[]): string {
  checkName(loop, LOOP_NAME);
  return homePath(isGuestLoop(loop) ? GUEST_HOST : 'checkouts', loop, ...parts);
}

export function runPath({ loop, run }: RunRef, ...parts: string[]): string {
  return checkoutPath(loop, 'runs', checkName(run), ...parts);
}

/** Holds the plan of a run that a job made. */
export const jobFilesPath = (ref: RunRef, ...parts: string[]): string => runPath(ref, 'errand', ...parts);

/** It exists while a job goes on after this run. */
export const followedPath = (ref: RunRef): string => runPath(ref, 'followed');

export function callPath(ref: RunRef & { phase: Phase; seq: number }, ...parts: string[]): string {
  return runPath(ref, 'calls', checkName(`${ref.phase}-${String(ref.seq).padStart(4, '0')}`), ...parts);
}

export const listLoops = (): string[] => listNames(homePath('checkouts')).filter((name) => LOOP_NAME.test(name));

/** Holds a request that `add` took. Each has a loop of its own, named after it. */
export const requestPath = (loop: string): string => checkoutPath(loop, 'request.json');

/** The loops of the requests that were added in the folder of `loop`, or without it in any folder. */
export const listRequestLoops = (loop?: string): string[] =>
  listLoops().filter((each) => (!loop || folderPartOf(each) === folderPartOf(loop)) && existsSync(requestPath(each)));

/** A checkout's runs, oldest first. */
export const listRuns = (loop: string): RunRef[] =>
  listNames(checkoutPath(loop, 'runs'))
    .filter((run) => PLAIN_NAME.test(run))
    .map((run) => ({ loop, run }));

/** A run's refs in git start with this. */
export const refPrefixOf = (run: string): string => `refs/ralph/${run}/`;

/** The project's name if no other loop on this machine has it, and else the loop's whole name. */
export function shortestNameOf(loop: string, loops = listLoops()): string {
  const namesakes = loops.filter((each) => projectOf(each) === projectOf(loop));
  return namesakes.length === 1 && namesakes[0] === loop ? projectOf(loop) : loop;
}
