// Gets a command from its command line to a session and a loop.
import { packagePath } from '../host/install.js';
import { RalphError } from '../loop/errors.js';
import { resolveSettings } from '../settings/resolve.js';
import { findLoop } from '../service/cluster/directory.js';
import { joinEphemeral } from '../service/local/ephemeral.js';
import type { Invocation } from './invocation.js';
import { Loop } from '../service/cluster/loop-handle.js';
import { loopHere } from '../service/projects/names.js';
import { Session } from '../service/cluster/session.js';
import { say } from './terminal.js';

/** A mistake elsewhere in ralph.toml must not keep a person from stopping a loop. */
function connectionSettings({ dir, flags, env }: Invocation): Parameters<typeof Session.open>[0]['settings'] {
  try {
    return resolveSettings(dir, flags, env).settings;
  } catch (error) {
    if (!(error instanceof RalphError) || flags.config) throw error;
    say(`Going on without the config: ${error.message}`, 'yellow');
    // Our own assets folder is sure to hold no config.
    return resolveSettings(packagePath('assets'), flags, env).settings;
  }
}

export function openSession(invocation: Invocation): Promise<Session> {
  const settings = connectionSettings(invocation);
  if (settings.ephemeral) joinEphemeral(invocation.dir);
  return Session.open({ settings, env: invocation.env, say });
}

/** The loop that is named, or this folder's. */
export async function reachLoop(invocation: Invocation, given = invocation.options.loop): Promise<Loop> {
  if (typeof given === 'string') {
    const session = await openSession(invocation);
    return new Loop(session, await findLoop(session, given));
  }
  const name = loopHere(invocation.dir);
  if (name) {
    joinEphemeral(invocation.dir);
    return new Loop(await openSession(invocation), name);
  }
  throw new RalphError(
    'No loop has run in this folder. Start one with `ralph-client start`, or name one from `ralph-client list`.',
  );
}
