// A project on this machine, for the actions that decide about its tasks.
import { existsSync } from 'node:fs';
import { projectOf } from '../../loop/command-line.js';
import { RalphError } from '../../loop/errors.js';
import { readProjectTasks, type ProjectTasks } from '../../run/plan/project-tasks.js';
import { readRequest } from '../../run/requests/request-record.js';
import { jobFilesPath, listLoops } from '../../run/store/paths.js';
import { makeRedactor } from '../../run/store/redact.js';
import { findRun, readCheckout, startedRuns, type RunRecord } from '../../run/store/run-record.js';
import { duration } from '../../settings/kinds.js';
import { defaultSettings, type Flags } from '../../settings/resolve.js';
import { KEYS, TABLE, variablesOf, type Key } from '../../settings/table.js';
import type { Context, Place } from '../context.js';

export interface LocalProject extends ProjectTasks {
  dir: string;
}

export function folderOf(loop: string): string {
  const dir = readCheckout(loop)?.dir;
  if (!dir || !existsSync(dir)) throw new RalphError(`The folder of ${loop} is gone${dir ? `: ${dir}` : ''}.`);
  return dir;
}

export function openProject(loop: string): LocalProject {
  const dir = folderOf(loop);
  const project = readProjectTasks(loop, dir);
  if (readRequest(loop))
    throw new RalphError(
      `${projectOf(loop)} is a request, which is decided on as a whole. See \`ralph-client inbox\`.`,
    );
  if (project.runs.length > 0 && project.runs.every(({ isErrand }) => isErrand))
    throw new RalphError(`${loop} works on an issue. Comment there, or start it again with \`start build --issue\`.`);
  return { ...project, dir };
}

/** The record of that run, or if `clean` has removed it, of the newest that a person or a schedule started. A request has its own. */
export function recordOf(loop: string, run?: string): RunRecord | null {
  const newest = startedRuns(loop).findLast((ref) => !existsSync(jobFilesPath(ref)));
  return (run ? findRun({ loop, run }) : null) ?? (newest ? findRun(newest) : (readRequest(loop)?.asked ?? null));
}

/** These say how one run was to go, and not how the project is built. */
const NOT_INHERITED: Key[] = ['only', 'skip-held', 'interactive', 'step', 'log-truncate'];

/** What an earlier run was given on its command line or in variables, as flags. The config file is read anew. */
function inheritedFlags(record: RunRecord | null, env: NodeJS.ProcessEnv): Flags {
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

/** The project's folder, with the flags of `run` or of its last run, and `given` on top. */
export function placeOf(context: Context, loop: string, { run, given }: { run?: string; given?: Flags } = {}): Place {
  const checkout = readCheckout(loop);
  if (!checkout) return context.place;
  const env = context.isAtPlace ? context.place.env : checkout.env;
  return { dir: checkout.dir, env, flags: { ...inheritedFlags(recordOf(loop, run), env), ...given } };
}

/** Has a running loop look again at its tasks. Resolves to whether one runs. */
export async function tellLoop(context: Context, { loop, runs }: LocalProject): Promise<boolean> {
  if (runs.every(({ ending }) => ending)) return false;
  const { LoopHandle } = await import('../cluster/loop-handle.js');
  const place = placeOf(context, loop, { given: context.isAtPlace ? context.place.flags : {} });
  return new LoopHandle(await context.connect(place, loop), loop).refresh();
}

/** Hides the secrets of the project's last run. */
export function redactorOf(loop: string): (text: string) => string {
  const record = recordOf(loop);
  return makeRedactor(record?.resolved.settings ?? defaultSettings(), record?.env ?? readCheckout(loop)?.env ?? {});
}

/** For an error or a line of progress in a call that named `loop`, which may be no project of this machine. */
export function redactFor(loop: unknown, text: string): string {
  const own = listLoops().find((each) => each === loop);
  return own ? redactorOf(own)(text) : text;
}
