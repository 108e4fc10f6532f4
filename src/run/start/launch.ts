// Runs that are asked for through Temporal: by a schedule, or by a client on another machine.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import * as z from 'zod/mini';
import { homeKey } from '../../host/home.js';
import { once } from '../../host/records.js';
import { unseal } from '../../host/seal.js';
import { messageOf, RalphError, UsageError } from '../../loop/errors.js';
import { oneLine } from '../../loop/format.js';
import { OWNER } from '../../loop/roles.js';
import type { Launch, Launched } from '../../loop/launch.js';
import { blankStatus, endedStatus } from '../../loop/status.js';
import { defaultSettings, resolveSettings } from '../../settings/resolve.js';
import { answerTask, type TaskAnswer } from '../plan/project-tasks.js';
import { notify } from '../publish/notify.js';
import { phase, text, texts } from '../store/fact-schemas.js';
import { makeRedactor } from '../store/redact.js';
import { Run } from '../store/run.js';
import { checkName, checkoutPath } from '../store/paths.js';
import { readCheckout, saveRun, unendedRuns } from '../store/run-record.js';
import { readSchedule, saveSchedule, type ScheduleRecord } from '../store/schedules.js';
import { preflight } from './preflight.js';
import { planRun, type StartRequest } from './request.js';
import { dueTickMs } from './timing.js';

export type RemoteRequest = Omit<StartRequest, 'dir' | 'env'> | { answer: TaskAnswer };
/** An answer starts no run. Clients of earlier releases send one this way. */
export type SealedStart = RemoteRequest & { loop: string; id: string; atMs: number };

const launchedSchema = z.union([
  z.object({ ref: z.object({ loop: text, run: text }), phases: z.array(phase), intro: texts }),
  z.object({ skipped: text }),
]);

/** Allows for a client's clock that differs from ours. */
const LONGEST_DELAY_MS = 10 * 60_000;

async function createRun(loop: string, request: StartRequest): Promise<Launched> {
  if (unendedRuns(loop).length > 0) return { skipped: 'Another loop is running in this checkout.' };
  const planned = await planRun(request);
  const { record } = planned;
  const run = new Run(record, record.phases[0] ?? 'build');
  const intro = await preflight(planned).catch((error: unknown) => {
    throw new (error instanceof UsageError ? UsageError : RalphError)(run.redact(messageOf(error)));
  });
  saveRun(record);
  // The checks are named with their arguments, which stay out of history.
  const shown = intro.filter((line) => !line.startsWith('Checks,'));
  return {
    ref: { loop: record.loop, run: record.run },
    phases: record.phases,
    intro: shown.map((line) => run.safe(line)),
  };
}

/** Uses up a trigger or the due ticks. It does not wait, so of two launches only one gets them. */
function takeTurn(schedule: ScheduleRecord, launchId: string): boolean {
  if (schedule.usedBy === launchId) return true;
  const nowMs = Date.now();
  const tickMs = schedule.triggered ? nowMs : dueTickMs(schedule.timing, schedule.usedUntilMs, nowMs);
  if (tickMs === null) return false;
  const usedUntilMs = Math.max(tickMs, nowMs, schedule.usedUntilMs);
  saveSchedule({ ...schedule, usedUntilMs, usedBy: launchId, triggered: false });
  return true;
}

/** Nobody watches a schedule, so one that cannot start says so, also when its settings are what is broken. */
async function notifyFailure(schedule: ScheduleRecord, error: unknown): Promise<void> {
  const { loop, name, dir, env, flags } = schedule;
  let settings = { ...defaultSettings(), ...schedule.notify };
  try {
    settings = resolveSettings(dir, flags, env).settings;
  } catch {
    // Those that it was made with will do.
  }
  const reason = makeRedactor(settings, env)(`The schedule ${name} could not start. ${oneLine(messageOf(error))}`);
  const status = { ...blankStatus({ loop, run: '', phase: 'build' }), project: basename(dir) };
  const sender = {
    settings: existsSync(dir) ? settings : { ...settings, ...schedule.notify },
    env,
    dir,
    logDir: checkoutPath(loop, 'notices'),
  };
  const channels = ['webhook', 'command'] as const;
  await Promise.allSettled(
    channels.map((channel) => notify(sender, channel, endedStatus(status, { outcome: 'failed', reason }))),
  );
}

async function launchScheduled(loop: string, name: string, launchId: string): Promise<Launched> {
  const schedule = readSchedule(loop, name);
  if (!schedule) throw new RalphError('Refused: this worker was given no such schedule.');
  if (!takeTurn(schedule, launchId))
    return { skipped: 'It is not due. `ralph-client schedule trigger` runs it ahead of time.' };
  const note = (run: string | null, said: string | null, failed = false): void => {
    // It may have been triggered again or deleted meanwhile.
    const current = readSchedule(loop, name);
    if (current) saveSchedule({ ...current, last: { atMs: Date.now(), run, note: said, failed } });
  };
  try {
    const launched = await createRun(loop, { ...schedule, flags: { 'skip-held': true, ...schedule.flags } });
    if ('skipped' in launched) note(null, `Skipped. ${launched.skipped}`);
    else note(launched.ref.run, null);
    return launched;
  } catch (error) {
    note(null, `Could not start. ${oneLine(messageOf(error))}`, true);
    await notifyFailure(schedule, error);
    // The message may quote a line of the config, so it stays on this machine.
    throw new RalphError('The run could not start. `ralph-client schedule list` on its machine says why.');
  }
}

async function launchRemote(loop: string, sealed: string, launchId: string): Promise<Launched> {
  const start = unseal<SealedStart>(homeKey(), sealed);
  const checkout = readCheckout(loop);
  if (!checkout || start.loop !== loop) throw new RalphError(`Refused: this worker was given no folder for ${loop}.`);
  const usedBy = await once(checkoutPath(loop, 'launches', `${checkName(start.id)}.json`), text, () => launchId);
  if (usedBy !== launchId || Math.abs(Date.now() - start.atMs) > LONGEST_DELAY_MS) {
    throw new RalphError('Refused: that message was sent before, or is more than 10 minutes old.');
  }
  if (!('answer' in start)) return createRun(loop, { ...start, ...checkout });
  answerTask(loop, checkout.dir, start.answer, OWNER.name);
  return { skipped: 'The answer is kept.' };
}

/** `launchId` names the asking workflow's run, so that a retry creates no second run. */
export function launch({ loop, schedule, sealed = '' }: Launch, launchId: string): Promise<Launched> {
  return once(checkoutPath(loop, 'launches', `${checkName(launchId)}.json`), launchedSchema, () =>
    schedule === undefined ? launchRemote(loop, sealed, launchId) : launchScheduled(loop, schedule, launchId),
  );
}
