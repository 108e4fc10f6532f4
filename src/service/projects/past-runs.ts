// Finds runs in this machine's files, with no server.
import { existsSync } from 'node:fs';
import { hostName, LOOP_NAME } from '../../host/home.js';
import { RalphError, UsageError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { listSome } from '../../loop/format.js';
import { listLoops, listRuns, runPath } from '../../run/store/paths.js';
import { loadRun, readOwner, unendedRuns } from '../../run/store/run-record.js';
import type { Invocation } from '../../client/invocation.js';
import { loopHere, pickName } from './names.js';

/** A run that no worker has taken up by now was never started. */
const STARTING_MS = 60_000;

export function localLoop({ args: [given], dir }: Invocation): string {
  const name = given === undefined ? loopHere(dir) : pickName(given, listLoops());
  if (name) return name;
  if (given === undefined)
    throw new RalphError('No loop has run in this folder. Start one with `ralph-client start`, or name one.');
  const host = LOOP_NAME.test(given) ? given.slice(given.indexOf('@') + 1) : hostName();
  const elsewhere = `Run this command there, or use \`ralph-client status ${given}\` or \`watch\` from here.`;
  throw new RalphError(
    host === hostName()
      ? `No loop called "${given}" has run on this machine. If it is on another one: ${elsewhere}`
      : `The files of ${given} are on the machine ${host}. ${elsewhere}`,
  );
}

/** Every loop of this home, or the one that `--loop` names. */
export function chosenLoops(invocation: Invocation): string[] {
  const { loop } = invocation.options;
  return typeof loop === 'string' ? [localLoop({ ...invocation, args: [loop] })] : listLoops();
}

/** A loop's runs, oldest first, with one that was started a moment ago. */
export function pastRuns(loop: string): RunRef[] {
  const busy = unendedRuns(loop).length > 0;
  const isStarting = (ref: RunRef): boolean => !busy && Date.now() - loadRun(ref).startedAtMs < STARTING_MS;
  return listRuns(loop).filter((ref) => existsSync(runPath(ref, 'run.json')) && (readOwner(ref) || isStarting(ref)));
}

/** The run that `--run` names by its id or the start of it, or else the newest. */
export function chosenRun(invocation: Invocation): RunRef {
  const loop = localLoop(invocation);
  const given = String(invocation.options.run ?? '');
  const matches = pastRuns(loop).filter(({ run }) => run.startsWith(given));
  if (given && matches.length > 1)
    throw new UsageError(`"${given}" could be any of: ${listSome(matches.map(({ run }) => run))}.`);
  const newest = matches.at(-1);
  if (newest) return newest;
  throw new RalphError(
    given
      ? `${loop} has no run "${given}". See \`ralph-client report --runs\`.`
      : `No run of ${loop} is on record. Start one with \`ralph-client start\`.`,
  );
}
