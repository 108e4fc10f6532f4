import { en as chrono } from 'chrono-node';
import { DateTime, IANAZone } from 'luxon';

const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const SPAN = /(\d+(?:\.\d+)?) ?(d(?:ays?)?|h(?:ours?|rs?)?|ms|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])/g;

/** "Resets 5pm", read at 5:01, means a limit that is late to lift and not one that lasts until tomorrow. */
const JUST_PAST = { hours: 1 };

function spanMs(phrase: string): number {
  const [sentence = ''] = phrase.toLowerCase().split(/[.;!]\s/);
  return [...sentence.matchAll(SPAN)].reduce(
    (sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? UNIT_MS[unit.charAt(0)] ?? 0),
    0,
  );
}

// chrono reads the words and luxon places them: only a named zone is right on both sides of a clock change.
function clockTime(phrase: string, now: DateTime): DateTime | null {
  const start = chrono.parse(phrase, { instant: now.toJSDate(), timezone: now.offset })[0]?.start;
  if (!start) return null;
  if (start.isCertain('timezoneOffset')) now = now.toUTC(start.get('timezoneOffset') ?? 0);
  const part = (unit: 'year' | 'month' | 'day' | 'hour' | 'minute' | 'second'): number => start.get(unit) ?? 0;
  const time = start.isCertain('hour')
    ? { hour: part('hour'), minute: part('minute'), second: part('second') }
    : { hour: 0, minute: 0, second: 0 };
  const onDate = DateTime.fromObject(
    { year: part('year'), month: part('month'), day: part('day'), ...time },
    { zone: now.zone },
  );
  if (start.isCertain('day')) return onDate;

  const earliest = now.minus(JUST_PAST);
  if (start.isCertain('weekday')) return onDate < earliest ? onDate.plus({ weeks: 1 }) : onDate;
  const candidates = [-1, 0, 1].map((days) => now.plus({ days }).set({ ...time, millisecond: 0 }));
  return candidates.find((candidate) => candidate >= earliest) ?? null;
}

/**
 * When a limit message says the limit lifts, in epoch milliseconds; possibly in the past.
 * A time without a zone is in `localZone`, the agent's TZ variable, or else in this machine's.
 */
export function readResetTime(message: string, nowMs: number, localZone?: string): number | undefined {
  const epoch = /\|(\d{13}|\d{10})\b/.exec(message)?.[1];
  if (epoch) return Number(epoch.padEnd(13, '0'));

  const phrase = /\b(?:resets?|try again|retry|regain access)\b(.*)/is.exec(message)?.[1];
  if (phrase === undefined) return undefined;
  if (/^\s*(?:in|after)\b/i.test(phrase)) {
    const waitMs = spanMs(phrase);
    if (waitMs > 0) return nowMs + Math.round(waitMs);
  }

  const named = /\(([\w/+-]+)\)/.exec(phrase);
  const zone = [named?.[1], localZone?.replace(/^:/, '')].find((name) => name && IANAZone.isValidZone(name));
  const words = named && zone === named[1] ? phrase.replace(named[0], '') : phrase;
  const reset = clockTime(words, DateTime.fromMillis(nowMs, { zone: zone ?? 'system' }));
  return reset?.isValid ? reset.toMillis() : undefined;
}
