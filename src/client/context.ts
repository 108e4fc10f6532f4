// Builds the service's context from a command's arguments.
import { OWNER } from '../loop/roles.js';
import { Sessions } from '../service/cluster/sessions.js';
import { connectionSettings } from '../service/cluster/settings.js';
import type { Context } from '../service/context.js';
import { loopHere } from '../service/projects/names.js';
import { createService, type Service } from '../service/service.js';
import type { Invocation } from './invocation.js';
import { say } from './terminal.js';

const sessions = new Sessions();

/** A decision's checks run in sessions of their own, which the terminal's signal does not reach. */
function onChecks(stop: () => void): () => void {
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, stop);
  return () => ['SIGINT', 'SIGTERM'].forEach((signal) => process.off(signal, stop));
}

export function contextOf({ dir, flags, env }: Invocation): Context {
  return {
    person: OWNER,
    place: { dir, flags, env },
    isAtPlace: true,
    say,
    onChecks,
    async connect(place, loop) {
      const settings = connectionSettings(place, (line) => say(line, 'yellow'));
      if (settings.ephemeral || (loop && loop === loopHere(place.dir)))
        (await import('../service/local/ephemeral.js')).joinEphemeral(place.dir);
      return sessions.open({ settings, env: place.env, say });
    },
  };
}

export const serviceOf = (invocation: Invocation): Service => createService(contextOf(invocation));

/** The project that `--loop` names, if it does. */
export const loopIn = ({ options: { loop } }: Invocation): string | undefined =>
  typeof loop === 'string' ? loop : undefined;
