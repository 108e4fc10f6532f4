import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Reader } from '../support/guide.js';

test('The guide to a night in a monorepo ends with every task in the checkout', async () => {
  const reader = new Reader();
  expect(await reader.follow('monorepo-overnight.md')).toEqual([]);
  expect(await reader.machine.json(['tasks'], { cwd: join(reader.home, 'guide-2/shop') })).toMatchObject({
    done: 4,
    open: 0,
  });
});
