// The library: start, watch and stop loops from a program.
import { planRun } from '../run/start/request.js';
import { resolveSettings, type Flags } from '../settings/resolve.js';
import { findLoop } from '../service/cluster/directory.js';
import { Loop } from '../service/cluster/loop-handle.js';
import { loopNameOf } from '../host/home.js';
import { Session } from '../service/cluster/session.js';
import { startHere } from '../service/local/start.js';

export { RalphError, UsageError } from '../loop/errors.js';
export type { IterationSummary, Live, Phase, TaskCounts, Verdict } from '../loop/facts.js';
export { EXIT_CODES, type Outcome } from '../loop/outcomes.js';
export type { LoopStatus } from '../loop/status.js';
export type { Snapshot } from '../service/cluster/snapshot.js';
export type { Loop };

export interface LoopOptions {
  /** The project folder. By default the current one. */
  dir?: string;
  /** Settings by their keys in ralph.toml, written as there: `{ 'max-cost': 5, cooldown: '30s' }`. */
  settings?: Flags;
  /** The environment for the agent and the checks. By default this process's. */
  env?: NodeJS.ProcessEnv;
  onProgress?: (line: string) => void;
}

export interface StartOptions extends LoopOptions {
  /** `specs`, `plan`, `build` (the default), `all`, or the name of a prompt. */
  phase?: string;
  scope?: string;
  resume?: boolean;
}

function connect({
  dir = process.cwd(),
  settings = {},
  env = process.env,
  onProgress = () => {},
}: LoopOptions): Promise<Session> {
  return Session.open({ settings: resolveSettings(dir, settings, env).settings, env, say: onProgress });
}

/** Starts a loop in a folder, or attaches to the one that runs there. Close the handle when you are done with it. */
export async function startLoop(options: StartOptions = {}): Promise<Loop> {
  const { dir = process.cwd(), settings = {}, env = process.env, phase = 'build', scope, resume } = options;
  const planned = await planRun({ dir, words: scope ? [phase, scope] : [phase], flags: settings, env, resume });
  let session: Promise<Session> | undefined;
  try {
    const { loop, intro } = await startHere(planned, () => (session ??= connect(options)));
    for (const line of intro) options.onProgress?.(line);
    return loop;
  } catch (error) {
    await session?.then(
      (open) => open.close(),
      () => {},
    );
    throw error;
  }
}

/** A handle on a folder's loop, or with `name` on any loop of the cluster. */
export async function openLoop(options: LoopOptions & { name?: string } = {}): Promise<Loop> {
  const session = await connect(options);
  try {
    return new Loop(
      session,
      options.name ? await findLoop(session, options.name) : loopNameOf(options.dir ?? process.cwd()),
    );
  } catch (error) {
    await session.close();
    throw error;
  }
}
