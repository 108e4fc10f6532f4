import { expect, test } from '@jest/globals';
import { readResetTime } from '../../src/agents/reset-time.js';

const MONDAY = '2026-04-20T10:00Z';

test.each([
  ['a time later today', 'resets 5pm', MONDAY, 'UTC', '2026-04-20T17:00Z'],
  ['a time that comes next tomorrow', 'resets 3am', MONDAY, 'UTC', '2026-04-21T03:00Z'],
  ['a time just past', 'resets 9:50am', MONDAY, 'UTC', '2026-04-20T09:50Z'],
  ['a time just past, before midnight', 'resets 11:50pm', '2026-04-20T00:10Z', 'UTC', '2026-04-19T23:50Z'],
  ['midnight', 'resets 12am', MONDAY, 'UTC', '2026-04-21T00:00Z'],
  ['a 24-hour time', 'resets at 18:45', MONDAY, 'UTC', '2026-04-20T18:45Z'],
  ["the agent's own zone", 'try again at 7:12 PM.', MONDAY, 'Asia/Kolkata', '2026-04-20T13:42Z'],
  ['a named zone', 'resets 5pm (America/Los_Angeles)', MONDAY, 'Asia/Tokyo', '2026-04-21T00:00Z'],
  ['a zone that is on the next day', 'resets 1am (Pacific/Auckland)', '2026-04-20T12:30Z', 'UTC', '2026-04-20T13:00Z'],
  ['an unknown zone', 'resets 5pm (Mars/Olympus)', MONDAY, 'UTC', '2026-04-20T17:00Z'],
  ['a zone abbreviation', 'resets 5pm PST', MONDAY, 'UTC', '2026-04-21T01:00Z'],
  ['a clock change', 'resets 9am (Europe/Berlin)', '2026-03-28T20:00Z', 'UTC', '2026-03-29T07:00Z'],
  ['a weekday', 'resets Thursday 9am', MONDAY, 'UTC', '2026-04-23T09:00Z'],
  ['the same weekday, next week', 'resets Mon 12am', MONDAY, 'UTC', '2026-04-27T00:00Z'],
  ['a date without a time', 'resets May 1', MONDAY, 'UTC', '2026-05-01T00:00Z'],
  ['a date in the new year', 'resets Jan 2 at 4pm', '2026-12-30T10:00Z', 'UTC', '2027-01-02T16:00Z'],
  ['a date in the past', 'resets Apr 19 at 4pm', MONDAY, 'UTC', '2026-04-19T16:00Z'],
  ['an ISO time', 'resets at 2026-04-21T08:00:00+02:00', MONDAY, 'UTC', '2026-04-21T06:00Z'],
  ['epoch seconds', 'limit reached|1750780800', MONDAY, 'UTC', '2025-06-24T16:00Z'],
  ['epoch milliseconds', 'limit reached|1750780800000', MONDAY, 'UTC', '2025-06-24T16:00Z'],
  ['a span in words', 'try again in 1 day 1 hour 1 minute', MONDAY, 'UTC', '2026-04-21T11:01Z'],
  ['a compact span', 'Your quota will reset after 2h3m4s.', MONDAY, 'UTC', '2026-04-20T12:03:04Z'],
  ['a fraction', 'Please retry in 1.5s.', MONDAY, 'UTC', '2026-04-20T10:00:01.500Z'],
  ['milliseconds', 'Please try again in 250ms.', MONDAY, 'UTC', '2026-04-20T10:00:00.250Z'],
  [
    'a span before another sentence',
    'try again in 5 minutes. Limits cover 7 days.',
    MONDAY,
    'UTC',
    '2026-04-20T10:05Z',
  ],
])('reads %s', (_, message, now, zone, expected) => {
  expect(new Date(readResetTime(message, Date.parse(now), zone)!)).toEqual(new Date(expected));
});

test.each(["You've hit your limit", 'Please try again later.', 'resets soon', 'Failed at 5pm'])(
  'finds no time in "%s"',
  (message) => {
    expect(readResetTime(message, Date.parse(MONDAY), 'UTC')).toBeUndefined();
  },
);
