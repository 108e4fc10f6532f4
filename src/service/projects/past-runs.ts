// Finds runs in this machine's files, with no server.
import { existsSync } from 'node:fs';
import { projectOf } from '../../loop/command-line.js';
import { RalphError, UsageError } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { listSome } from '../../loop/format.js';
import { listRuns, runPath } from '../../run/store/paths.js';
import { loadRun, readOwner, unendedRuns } from '../../run/store/run-record.js';
import { requestNamed } from './names.js';

/** A run that no worker has begun by now was never started. */
const STARTING_MS = 60_000;

/** A loop's runs, oldest first, with one that was started a moment ago. */
export function pastRuns(loop: string, startOfId = ''): RunRef[] {
  const busy = unendedRuns(loop).length > 0;
  const isStarting = (ref: RunRef): boolean => !busy && Date.now() - loadRun(ref).startedAtMs < STARTING_MS;
  return listRuns(loop).filter(
    (ref) =>
      ref.run.startsWith(startOfId) && existsSync(runPath(ref, 'run.json')) && (readOwner(ref) || isStarting(ref)),
  );
}

/** The run that `given` names by its id or the start of it, or else the newest. */
export function chosenRun(loop: string, given = ''): RunRef {
  const matches = pastRuns(loop, given);
  if (given && matches.length > 1)
    throw new UsageError(`"${given}" could be any of: ${listSome(matches.map(({ run }) => run))}.`);
  const newest = matches.at(-1);
  if (newest) return newest;
  if (!given && requestNamed(loop))
    throw new RalphError(`${projectOf(loop)} has not started yet. See \`ralph-client list\`.`);
  throw new RalphError(
    given
      ? `${loop} has no run "${given}". See \`ralph-client report --runs\`.`
      : `No run of ${loop} is on record. Start one with \`ralph-client start\`.`,
  );
}
