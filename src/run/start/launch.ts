// Runs that are asked for through Temporal: by a schedule, or by a client on another machine.
import { homeKey } from '../../host/home.js';
import { once } from '../../host/records.js';
import { unseal } from '../../host/seal.js';
import { messageOf, RalphError } from '../../loop/errors.js';
import type { Launch, Launched } from '../../loop/launch.js';
import { Run } from '../run.js';
import { checkName, checkoutPath } from '../store/paths.js';
import { readCheckout, saveRun, unendedRuns } from '../store/run-record.js';
import { readSchedule, saveSchedule } from '../store/schedules.js';
import { preflight } from './preflight.js';
import { planRun, type StartRequest } from './request.js';
import { nextTickMs } from './timing.js';

export type SealedStart = Omit<StartRequest, 'dir' | 'env'> & { loop: string; id: string; atMs: number };

/** How far the server's or a client's clock may be from ours. */
const TICK_MARGIN_MS = 500;
const LONGEST_DELAY_MS = 10 * 60_000;

async function createRun(loop: string, request: StartRequest): Promise<Launched> {
  if (unendedRuns(loop).length > 0) return { skipped: 'Another loop is running in this checkout.' };
  const planned = await planRun(request);
  const { record } = planned;
  const intro = await preflight(planned);
  saveRun(record);
  // The checks are named with their arguments, which stay out of history.
  const shown = intro.filter((line) => !line.startsWith('Checks,'));
  const run = new Run(record, record.phases[0] ?? 'build');
  return {
    ref: { loop: record.loop, run: record.run },
    phases: record.phases,
    intro: shown.map((line) => run.safe(line)),
  };
}

async function launchScheduled(loop: string, name: string): Promise<Launched> {
  const schedule = readSchedule(loop, name);
  if (!schedule) throw new RalphError('Refused: this worker was given no such schedule.');
  const atMs = Date.now();
  const due = nextTickMs(schedule.timing, schedule.usedUntilMs) <= atMs + TICK_MARGIN_MS;
  if (!due && !schedule.triggered)
    return { skipped: 'It is not due. `ralph-client schedule trigger` runs it ahead of time.' };
  const note = (run: string | null, text: string | null): void => {
    saveSchedule({
      ...schedule,
      usedUntilMs: atMs + TICK_MARGIN_MS,
      triggered: false,
      last: { atMs, run, note: text },
    });
  };
  try {
    const launched = await createRun(loop, schedule);
    if ('skipped' in launched) note(null, `Skipped. ${launched.skipped}`);
    else note(launched.ref.run, null);
    return launched;
  } catch (error) {
    note(null, `Could not start. ${messageOf(error)}`);
    throw error;
  }
}

async function launchRemote(loop: string, sealed: string, launchId: string): Promise<Launched> {
  const start = unseal<SealedStart>(homeKey(), sealed);
  const checkout = readCheckout(loop);
  if (!checkout || start.loop !== loop) throw new RalphError(`Refused: this worker was given no folder for ${loop}.`);
  const usedBy = await once(checkoutPath(loop, 'launches', `${checkName(start.id)}.json`), () => launchId);
  if (usedBy !== launchId || Math.abs(Date.now() - start.atMs) > LONGEST_DELAY_MS) {
    throw new RalphError('Refused: that request was used before, or is more than 10 minutes old.');
  }
  return createRun(loop, { ...start, ...checkout });
}

/** `launchId` names the asking workflow's run, so that a retry creates no second run. */
export function launch({ loop, schedule, sealed = '' }: Launch, launchId: string): Promise<Launched> {
  return once(checkoutPath(loop, 'launches', `${checkName(launchId)}.json`), () =>
    schedule === undefined ? launchRemote(loop, sealed, launchId) : launchScheduled(loop, schedule),
  );
}
