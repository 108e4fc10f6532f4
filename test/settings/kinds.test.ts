import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { UsageError } from '../../src/loop/errors.js';
import { formatDuration } from '../../src/loop/format.js';
import { parseValue } from '../../src/settings/parse.js';
import { KEYS, type Key } from '../../src/settings/table.js';

const read = (key: Key, raw: unknown): unknown => parseValue(key, raw, 'here');
const holds = <T>(values: fc.Arbitrary<T>, check: (value: T) => void, numRuns = 200): void =>
  fc.assert(fc.property(values, check), { seed: 7, numRuns });

test('A whole number reads the same as a number and as text', () => {
  holds(fc.maxSafeNat(), (n) => expect([n, `${n}`, ` ${n} `].map((raw) => read('max-tokens', raw))).toEqual([n, n, n]));
});

test('Dollars keep their cents, with or without the sign', () => {
  holds(fc.nat(1e8), (cents) => {
    const usd = cents / 100;
    expect([usd, usd.toFixed(2), `$${usd}`].map((raw) => read('max-cost', raw))).toEqual([usd, usd, usd]);
  });
});

test('A duration is the sum of its parts, and a bare number is seconds', () => {
  holds(fc.tuple(fc.nat(99), fc.nat(99), fc.nat(999), fc.constantFrom('', ' ')), ([h, m, ms, gap]) => {
    expect(read('cooldown', `${h}h${gap}${m}M${gap}${ms}ms`)).toBe(h * 3_600_000 + m * 60_000 + ms);
    expect(read('cooldown', ms / 10)).toBe(ms * 100);
  });
});

test('A duration that we print reads back', () => {
  holds(fc.nat(9999), (minutes) => expect(read('cooldown', formatDuration(minutes * 60_000))).toBe(minutes * 60_000));
});

test('KEY=VALUE splits at the first equals sign', () => {
  holds(fc.tuple(fc.stringMatching(/^[A-Z]\w*$/), fc.string({ unit: fc.constantFrom(...'a= \n"') })), ([name, value]) =>
    expect(read('env', [`${name}=${value}`])).toEqual({ [name]: value }),
  );
});

test('Any value for any setting is either read or refused as bad usage', () => {
  const check = ([key, raw]: [Key, unknown]): void => {
    try {
      expect(read(key, raw)).not.toBeNaN();
    } catch (error) {
      expect(error).toBeInstanceOf(UsageError);
    }
  };
  holds(fc.tuple(fc.constantFrom(...KEYS), fc.oneof(fc.jsonValue(), fc.double(), fc.date())), check, 1000);
});

test.each<[Key, unknown[]]>([
  ['max-iterations', ['', '-1', -1, 1.5, '1e3', '0x10', '3x', '1,000', true, '9007199254740993']],
  ['parallel', [0, 17]],
  ['max-cost', ['', '1,50', '-1', '5 EUR', Infinity, NaN]],
  ['max-duration', ['', 'm', '1h30', '5 months', '-5s', '1:30', '400d']],
  ['push', ['', 'maybe', 2]],
  ['notify-url', ['example.com', 'file:///x']],
  ['limit-pattern', ['(']],
  ['env', [['A'], ['=1']]],
])('%s refuses %j', (key, values) => {
  for (const raw of values) expect(() => read(key, raw)).toThrow(`here: ${key} must be`);
});
