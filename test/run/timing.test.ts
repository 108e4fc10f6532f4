import { expect, test } from '@jest/globals';
import { clockChangeWarning, describeTiming, dueTickMs, nextTickMs, parseTiming } from '../../src/run/start/timing.js';

const NEW_YEAR = Date.parse('2026-01-01T00:00:00Z');
const timezone = 'America/New_York';

test.each([
  [{ at: '02:00', timezone }, '0 2 * * * (America/New_York)', '2026-01-01T07:00:00Z'],
  [{ at: '7:05', timezone: 'Asia/Kolkata' }, '5 7 * * * (Asia/Kolkata)', '2026-01-01T01:35:00Z'],
  [{ cron: ' 30 4 * * MON ', timezone: 'UTC' }, '30 4 * * MON (UTC)', '2026-01-05T04:30:00Z'],
  [{ cron: '@daily', timezone: 'UTC' }, '@daily (UTC)', '2026-01-02T00:00:00Z'],
  [{ at: '02:00', timezone: 'europe/paris' }, '0 2 * * * (Europe/Paris)', '2026-01-01T01:00:00Z'],
  [{ every: '6h' }, 'every 6h', '2026-01-01T06:00:00Z'],
])('%j is %s', (options, text, next) => {
  const timing = parseTiming(options);
  expect(describeTiming(timing)).toBe(text);
  expect(nextTickMs(timing, NEW_YEAR)).toBe(Date.parse(next));
});

test.each([
  [{}, /Say when to run/],
  [{ at: '02:00', every: '1h' }, /Say when to run/],
  [{ at: '24:00' }, /24-hour time.*"24:00"/],
  [{ at: '2am' }, /24-hour time/],
  [{ at: '02:00', timezone: 'Mars/Olympus' }, /--timezone.*Mars\/Olympus/],
  [{ at: '02:00', timezone: '+02:00' }, /--timezone/],
  [{ cron: '0 2 * *' }, /five fields/],
  [{ cron: '0 0 2 * * *' }, /five fields/],
  [{ cron: '61 2 * * *' }, /"61 2 \* \* \*" is not valid/],
  [{ cron: '0 2 31 2 *' }, /never matches/],
  [{ cron: '0 2 13 * FRI' }, /day of the month or a day of the week/],
  [{ every: '0' }, /--every/],
  [{ every: 'often' }, /--every.*"often"/],
  [{ every: '6h', timezone }, /--timezone.*--every/],
])('%j is refused', (options, message) => {
  expect(() => parseTiming(options)).toThrow(message);
});

test.each([
  ['hours early', '2026-01-01T00:10:00Z', null],
  ['for a server whose clock is a minute ahead', '2026-01-01T01:59:00Z', '2026-01-01T02:00:00Z'],
  ['after nights asleep', '2026-01-05T09:00:00Z', '2026-01-01T02:00:00Z'],
])('the nightly tick that is due %s', (_, now, tick) => {
  const nightly = parseTiming({ at: '02:00', timezone: 'UTC' });
  expect(dueTickMs(nightly, NEW_YEAR, Date.parse(now))).toBe(tick && Date.parse(tick));
});

test('a short interval is not due again as soon as it has run', () => {
  expect(dueTickMs({ everyMs: 60_000 }, NEW_YEAR, NEW_YEAR + 1000)).toBeNull();
});

test.each([
  ['02:30', timezone, /02:30 on 2026-03-08 does not exist/],
  ['01:30', timezone, /01:30 on 2026-11-01 comes twice/],
  ['02:00', 'Europe/Paris', /02:00 on 2026-03-29 does not exist.*02:00 on 2026-10-25 comes twice/],
  ['02:00', 'Australia/Adelaide', /02:00 on 2026-04-05 comes twice.*02:00 on 2026-10-04 does not exist/],
])('%s in %s gets a warning about the clock change', (at, zone, warning) => {
  expect(clockChangeWarning(parseTiming({ at, timezone: zone }), NEW_YEAR)).toMatch(warning);
});

test.each([
  [{ at: '03:00', timezone }],
  [{ at: '03:00', timezone: 'Australia/Adelaide' }],
  [{ at: '02:30', timezone: 'UTC' }],
  [{ cron: '30 2 * * 1-5', timezone }],
  [{ every: '1h' }],
])('%j gets no warning', (options) => {
  expect(clockChangeWarning(parseTiming(options), NEW_YEAR)).toBeNull();
});
