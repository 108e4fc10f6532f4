// The command's side of `--ephemeral`.
import { messageOf } from '../loop/errors.js';
import { enterEphemeral } from '../service/local/ephemeral.js';
import type { Started } from '../service/local/start.js';
import { say } from './terminal.js';

/** What a CI runner, `docker stop` and a closed terminal send. */
const ENDING_SIGNALS = ['SIGTERM', 'SIGHUP'];

/** Begins and follows a loop on a runtime of its own, and leaves no process behind, however that ends. */
export async function runEphemeral<T>(
  checkout: string,
  begin: () => Promise<Started>,
  follow: (started: Started) => Promise<T>,
): Promise<T> {
  const leave = await enterEphemeral(checkout, () => say('Waiting for another `start --ephemeral` in this checkout…'));
  let started: Started | undefined;
  try {
    const { loop } = (started = await begin());
    const stop = (): void => {
      say('Stopping now. The work so far is kept.', 'yellow');
      loop.stop({ now: true }).catch((error: unknown) => say(messageOf(error), 'yellow'));
    };
    for (const signal of ENDING_SIGNALS) process.on(signal, stop);
    return await follow(started);
  } finally {
    await leave(started?.loop.session);
  }
}
