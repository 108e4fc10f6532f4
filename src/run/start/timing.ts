import { Cron } from 'croner';
import { DateTime, IANAZone } from 'luxon';
import { messageOf, UsageError } from '../../loop/errors.js';
import { formatDuration } from '../../loop/format.js';
import { duration } from '../../settings/kinds.js';
import type { Timing } from '../store/schedules.js';

export interface TimingOptions {
  cron?: string;
  at?: string;
  every?: string;
  timezone?: string;
}

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
/** Some zones change their clocks on the half hour. */
const STEP_MS = HOUR_MS / 2;
/** How far the server's clock may be ahead of ours. */
const CLOCK_SKEW_MS = 5 * 60_000;

/** The zone's name as the server knows it: unlike Intl, it minds case and takes no offsets. */
function zoneNamed(given: string): string {
  if (!/^[a-z]/i.test(given) || !IANAZone.isValidZone(given))
    throw new UsageError(`--timezone must be a name such as Europe/Paris, got "${given}"`);
  const known = new Intl.DateTimeFormat('en', { timeZone: given }).resolvedOptions().timeZone;
  return known.toLowerCase() === given.toLowerCase() || !/^[A-Z]/.test(given) ? known : given;
}

export function parseTiming({ cron, at, every, timezone: zone }: TimingOptions): Timing {
  if ([cron, at, every].filter((given) => given !== undefined).length !== 1) {
    throw new UsageError('Say when to run with one of --at 02:00, --cron "0 2 * * *" or --every 6h.');
  }
  if (every !== undefined) {
    if (zone !== undefined) throw new UsageError('--timezone has no effect on --every. Use --at or --cron.');
    const everyMs = duration.schema.safeParse(every).data ?? 0;
    if (everyMs < 1000 || everyMs % 1000 > 0)
      throw new UsageError(`--every must be whole seconds or more, such as 6h, got "${every}"`);
    return { everyMs };
  }
  const timezone = zoneNamed(zone ?? DateTime.local().zoneName);
  const time = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(at ?? '');
  if (at !== undefined && !time) throw new UsageError(`--at must be a 24-hour time such as 02:00, got "${at}"`);
  const timing = { cron: time ? `${Number(time[2])} ${Number(time[1])} * * *` : (cron ?? '').trim(), timezone };
  try {
    if (!/^(@[a-z]+|\S+(\s+\S+){4})$/.test(timing.cron)) throw new Error('it needs five fields');
    const [, , day = '*', , weekday = '*'] = timing.cron.split(/\s+/);
    // cron runs when either matches and Temporal when both do, so either reading would surprise someone.
    if (day !== '*' && weekday !== '*') throw new Error('give a day of the month or a day of the week, not both');
    if (nextTickMs(timing, Date.now()) === Infinity) throw new Error('it never matches');
  } catch (cause) {
    throw new UsageError(`--cron "${cron}" is not valid: ${messageOf(cause)}`, { cause });
  }
  return timing;
}

export function nextTickMs(timing: Timing, afterMs: number): number {
  if ('everyMs' in timing) return (Math.floor(afterMs / timing.everyMs) + 1) * timing.everyMs;
  return new Cron(timing.cron, { timezone: timing.timezone }).nextRun(new Date(afterMs))?.getTime() ?? Infinity;
}

/** The first tick after `usedUntilMs`, if its time has come. */
export function dueTickMs(timing: Timing, usedUntilMs: number, nowMs: number): number | null {
  const tickMs = nextTickMs(timing, usedUntilMs);
  const marginMs = Math.min(CLOCK_SKEW_MS, (nextTickMs(timing, tickMs) - tickMs) / 2);
  return tickMs <= nowMs + marginMs ? tickMs : null;
}

export const describeTiming = (timing: Timing): string =>
  'everyMs' in timing ? `every ${formatDuration(timing.everyMs)}` : `${timing.cron} (${timing.timezone})`;

/** The moments of the coming year at which a zone's clocks change. */
function* clockChanges(zone: IANAZone, nowMs: number): Generator<number> {
  const firstMs = nowMs - (nowMs % HOUR_MS);
  for (let dayMs = firstMs; dayMs < firstMs + 366 * DAY_MS; dayMs += DAY_MS) {
    const offset = zone.offset(dayMs);
    if (zone.offset(dayMs + DAY_MS) === offset) continue;
    let atMs = dayMs;
    while (zone.offset(atMs) === offset) atMs += STEP_MS;
    yield atMs;
  }
}

/** Says so if, within a year, a tick falls in an hour that a clock change skips or repeats. */
export function clockChangeWarning(timing: Timing, nowMs: number): string | null {
  if ('everyMs' in timing) return null;
  const zone = IANAZone.create(timing.timezone);
  const warnings: string[] = [];
  for (const atMs of clockChanges(zone, nowMs)) {
    const [before, after] = [zone.offset(atMs - STEP_MS), zone.offset(atMs)];
    // Wall-clock times, written as if in UTC.
    const [fromMs, untilMs] = [Math.min(before, after), Math.max(before, after)].map(
      (offset) => atMs + offset * 60_000,
    ) as [number, number];
    const tickMs = nextTickMs({ cron: timing.cron, timezone: 'UTC' }, fromMs - 1000);
    const when = DateTime.fromMillis(Math.min(tickMs, untilMs), { zone: 'UTC' }).toFormat("HH:mm 'on' yyyy-MM-dd");
    if (tickMs < untilMs)
      warnings.push(`${when} ${after > before ? 'does not exist, so that run is skipped' : 'comes twice'}`);
  }
  return warnings.length > 0
    ? `The clocks change in ${timing.timezone}: ${warnings.join('; ')}. Another hour, or --timezone UTC, avoids that.`
    : null;
}
