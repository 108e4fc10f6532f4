// What an earlier release stored opens in this one.
import { cpSync, readdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';

test.each(readdirSync('test/histories'))('the run folder and ledger of %s give a whole report', async (release) => {
  const machine = new Machine();
  cpSync(`test/histories/${release}/home`, machine.home, { recursive: true, verbatimSymlinks: true });
  expect(await machine.json(['report', 'project'])).toMatchObject({
    outcome: 'needs-human',
    costUsd: 0.4,
    work: [{ state: 'done' }, { state: 'set aside' }, { state: 'done' }],
  });
});

const withRequest = readdirSync('test/histories').filter((release) =>
  readdirSync(`test/histories/${release}/home/checkouts`).some((loop) => loop.startsWith('paint-green-')),
);

test.each(withRequest)('the finished request of %s is still known by its name', async (release) => {
  const machine = new Machine();
  cpSync(`test/histories/${release}/home`, machine.home, { recursive: true, verbatimSymlinks: true });
  expect(await machine.json(['status', 'paint-green'])).toMatchObject({
    outcome: 'complete',
    reason: expect.stringContaining('land paint-green'),
    costUsd: 0.1,
  });
});

const withPool = readdirSync('test/histories').filter((release) =>
  readdirSync(`test/histories/${release}/home/checkouts`).some((loop) => loop.startsWith('pooled-')),
);

test.each(withPool)('the run of %s on a pool still names its hosts', async (release) => {
  const machine = new Machine();
  cpSync(`test/histories/${release}/home`, machine.home, { recursive: true, verbatimSymlinks: true });
  const { work } = await machine.json(['report', 'pooled']);
  expect(work[0].iterations.map(({ host }) => host)).toEqual(['lost-000000', 'other-000000']);
});
