// What an earlier release stored opens in this one.
import { cpSync, readdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';

test.each(readdirSync('test/histories'))('the run folder and ledger of %s give a whole report', async (release) => {
  const machine = new Machine();
  cpSync(`test/histories/${release}/home`, machine.home, { recursive: true });
  expect(await machine.json(['report', 'project'])).toMatchObject({
    outcome: 'needs-human',
    costUsd: 0.4,
    work: [{ state: 'done' }, { state: 'set aside' }, { state: 'done' }],
  });
});
