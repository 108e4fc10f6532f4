import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { nameFor } from '../../src/run/requests/name.js';

test.each([
  ['Add a dark mode to the settings page', [], 'add-dark-mode-settings'],
  ["Don't crash on café names", [], 'dont-crash-cafe-names'],
  ['Fix login', ['fix-login', 'fix-login-2'], 'fix-login-3'],
  ['Refactor', [], 'request-refactor'],
  ['Shop issue 7', [], 'request-shop-issue-7'],
  ['Issue 7', [], 'request-issue-7'],
  ['修复登录', ['request-1'], 'request-2'],
])('"%s" beside %j is named %s', (title, taken, name) => {
  expect(nameFor(title, 'shop', (each) => taken.includes(each))).toBe(name);
});

test('Any title gives a new name each time, which is fit for a branch and a loop', () => {
  const words = fc.array(fc.constantFrom('shop', 'the', '-', '7', 'pr', 'x'.repeat(31), 'é', '../', 'request'));
  const titles = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    words.map((each) => each.join(' ')),
  );
  const property = fc.property(titles, (title) => {
    const first = nameFor(title, 'shop', () => false);
    const second = nameFor(title, 'shop', (each) => each === first);
    expect(second).not.toBe(first);
    for (const name of [first, second]) expect(name).toMatch(/^(?!shop-)(?=.{1,45}$)[a-z\d]+(-[a-z\d]+)+$/);
  });
  fc.assert(property, { seed: 26, numRuns: 500 });
});
