import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Reader } from '../support/guide.js';
import { write } from '../support/scratch.js';

test("The guide to a team ends with every task built on the pool's host", async () => {
  const reader = new Reader({ keepsRunning: /^ralph-client worker/ });
  write(reader.home, { 'attic/host': 'attic-91d27a' });
  expect(await reader.follow('team-with-a-pool.md')).toEqual([]);

  const cwd = join(reader.home, 'guide-4/shop');
  expect(await reader.machine.json(['tasks'], { cwd })).toMatchObject({ done: 4, open: 0 });
  expect((await reader.machine.json(['usage'], { cwd })).hosts).toMatchObject([{ host: 'attic-91d27a', calls: 6 }]);
});
