import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { until, write } from '../support/scratch.js';

test('two first starts at once share one runtime, and the demo refuses a cheat and proves each task', async () => {
  const machine = new Machine({ RALPH_PUSH: '1' });
  const options = { env: { TMPDIR: machine.root } };
  const demos = await Promise.all([machine.cli(['demo'], options), machine.cli(['demo'], options)]);
  const { uiUrl } = await machine.runtime();
  for (const { exitCode, stdout, stderr } of demos) {
    expect(stderr).toMatch(/a script, not a model[^]*#2 rejected: Count.*original tests[^]*#3 done \(proven\): Count/);
    expect(stderr).toContain(`Web UI: ${uiUrl}`);
    expect(stdout).toContain('complete: 3 of 3 tasks done, and the checks pass.');
    expect(stdout.split('\n').at(-1)).toMatch(/^3 proven; 3\/3/);
    expect(exitCode).toBe(0);
  }
  // A server and a worker, each with its keeper, once nothing holds the machine awake.
  await until(() => machine.processes().length === 4);
  await machine.cli(['runtime', 'down']);
  expect(machine.processes()).toEqual([]);
});

test('A sample project is never made over a folder that exists, and an unknown one is named', async () => {
  const machine = new Machine();
  write(machine.root, { 'shop/mine.txt': 'mine' });
  expect(await machine.cli(['demo', 'shop'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('exists already'),
  });
  expect(readdirSync(join(machine.root, 'shop'))).toEqual(['mine.txt']);
  expect(await machine.cli(['demo', '../project'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('books, shop'),
  });
});
