// A project on this machine, for the commands that decide about its tasks from any folder.
import { existsSync } from 'node:fs';
import { RalphError } from '../../loop/errors.js';
import { readProjectTasks, type ProjectTasks } from '../../run/plan/project-tasks.js';
import { errandPath } from '../../run/store/paths.js';
import { findRun, readCheckout, startedRuns, type RunRecord } from '../../run/store/run-record.js';
import { duration } from '../../settings/kinds.js';
import type { Flags } from '../../settings/resolve.js';
import { KEYS, TABLE, variablesOf, type Key } from '../../settings/table.js';
import type { Invocation } from '../../client/invocation.js';
import { localLoop } from './past-runs.js';

export interface LocalProject extends ProjectTasks {
  dir: string;
}

/** The one that `--loop` names, or this folder's. */
export function openProject(invocation: Invocation): LocalProject {
  const { loop: given } = invocation.options;
  const loop = localLoop({ ...invocation, args: typeof given === 'string' ? [given] : [] });
  const dir = readCheckout(loop)?.dir;
  if (!dir || !existsSync(dir)) throw new RalphError(`The folder of ${loop} is gone${dir ? `: ${dir}` : ''}.`);
  const project = readProjectTasks(loop, dir);
  if (project.runs.length > 0 && project.runs.every(({ isErrand }) => isErrand))
    throw new RalphError(`${loop} works on an issue. Comment there, or start it again with \`start build --issue\`.`);
  return { ...project, dir };
}

/** The record of that run, or if `clean` has removed it, of the newest that a person or a schedule started. */
export function recordOf(loop: string, run?: string): RunRecord | null {
  const newest = startedRuns(loop).findLast((ref) => !existsSync(errandPath(ref)));
  return (run ? findRun({ loop, run }) : null) ?? (newest ? findRun(newest) : null);
}

/** These say how one run was to go, and not how the project is built. */
const NOT_INHERITED: Key[] = ['only', 'skip-held', 'interactive', 'step', 'log-truncate'];

/** What an earlier run was given on its command line or in variables, as flags. The config file is read anew. */
export function inheritedFlags(record: RunRecord | null, env: NodeJS.ProcessEnv): Flags {
  if (!record) return {};
  const { settings, sources, configFile } = record.resolved;
  const isInherited = (key: Key): boolean => {
    const variables = variablesOf(key);
    const wasVariable = variables.includes(sources[key]) && !variables.some((name) => env[name]);
    const wasPiped = key === 'prompt-file' && record.stdin !== null;
    return !wasPiped && !NOT_INHERITED.includes(key) && (sources[key] === `--${key}` || wasVariable);
  };
  const asFlag = (key: Key): unknown => (TABLE[key].kind === duration ? `${Number(settings[key])}ms` : settings[key]);
  const flags: Flags = Object.fromEntries(KEYS.filter(isInherited).map((key) => [key, asFlag(key)]));
  return configFile === 'ralph.toml' ? flags : { ...flags, config: configFile };
}

/** Has a running loop look again at its tasks. Resolves to whether one runs. */
export async function tellLoop(invocation: Invocation, { loop, runs, dir }: LocalProject): Promise<boolean> {
  if (runs.every(({ ending }) => ending)) return false;
  const { reachLoop } = await import('../../client/reach.js');
  const flags = { ...inheritedFlags(recordOf(loop), invocation.env), ...invocation.flags };
  const handle = await reachLoop({ ...invocation, dir, flags, options: {} });
  return handle.refresh();
}
