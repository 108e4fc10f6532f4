// The library: start, watch and decide on loops from a program.
import { loopNameOf } from '../host/home.js';
import { OWNER } from '../loop/roles.js';
import type { LoopHandle } from '../service/cluster/loop-handle.js';
import { reachLoop } from '../service/cluster/reach.js';
import { Sessions } from '../service/cluster/sessions.js';
import type { Context } from '../service/context.js';
import { planRun } from '../service/local/planning.js';
import { startHere } from '../service/local/start.js';
import { Loop } from '../service/loop.js';
import { createService, type Service } from '../service/service.js';
import { resolveSettings, type Flags } from '../settings/resolve.js';

export { Outdated, RalphError, Refused, UsageError } from '../loop/errors.js';
export type { IterationSummary, Live, Phase, TaskCounts, Verdict } from '../loop/facts.js';
export { EXIT_CODES, type Outcome } from '../loop/outcomes.js';
export type { RequestRow, RequestState } from '../loop/request.js';
export type { LoopStatus } from '../loop/status.js';
export type { Snapshot } from '../service/cluster/snapshot.js';
export type { Input, Name } from '../service/catalogue.js';
export { MachineAway, type Machine } from '../service/remote/machine.js';
export type { Output } from '../service/service.js';
export type { Loop, Service };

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

function open({ dir = process.cwd(), settings = {}, env = process.env, onProgress: say = () => {} }: LoopOptions): {
  context: Context;
  close: () => Promise<void>;
} {
  const sessions = new Sessions();
  const context: Context = {
    person: OWNER,
    place: { dir, flags: settings, env },
    isAtPlace: true,
    say,
    connect: async (place) =>
      sessions.open({ settings: resolveSettings(place.dir, place.flags, place.env).settings, env: place.env, say }),
  };
  return { context, close: () => sessions.close() };
}

async function loopOf(options: LoopOptions, reach: (context: Context) => Promise<LoopHandle>): Promise<Loop> {
  const { context, close } = open(options);
  try {
    return new Loop(createService(context), await reach(context), close);
  } catch (error) {
    await close();
    throw error;
  }
}

/** Starts a loop in a folder, or attaches to the one that runs there. Close the handle when you are done with it. */
export function startLoop(options: StartOptions = {}): Promise<Loop> {
  const { phase = 'build', scope, resume } = options;
  return loopOf(options, async ({ place, connect, say }) => {
    const planned = await planRun({ ...place, words: scope ? [phase, scope] : [phase], resume });
    const { loop, intro } = await startHere(planned, () => connect(place));
    for (const line of intro) say(line);
    return loop;
  });
}

/** A handle on a folder's loop, or with `name` on any loop of the cluster. */
export function openLoop(options: LoopOptions & { name?: string } = {}): Promise<Loop> {
  return loopOf(options, (context) => reachLoop(context, options.name || loopNameOf(context.place.dir)));
}

/** Every query and action that the command line and the page have. Close it when you are done with it. */
export function openService(options: LoopOptions = {}): Service & { close: () => Promise<void> } {
  const { context, close } = open(options);
  return { ...createService(context), close };
}
