import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';

test('two first starts at once share one runtime, and the demo has one iteration rejected and repaired', async () => {
  const machine = new Machine({ RALPH_PUSH: '1' });
  const options = { env: { TMPDIR: machine.root } };
  const demos = await Promise.all([machine.cli(['demo'], options), machine.cli(['demo'], options)]);
  const { uiUrl } = await machine.runtime();
  for (const { exitCode, stdout, stderr } of demos) {
    expect(stderr).toMatch(/a script, not a model[^]*#2 rejected: Count[^]*#3 done: Count/);
    expect(stderr).toContain(`Web UI: ${uiUrl}`);
    expect(stdout).toContain('complete: 3 of 3 tasks done, and the checks pass.');
    expect(exitCode).toBe(0);
  }
  // A server and a worker, each with its keeper.
  expect(machine.processes()).toHaveLength(4);
  await machine.cli(['runtime', 'down']);
  expect(machine.processes()).toEqual([]);
});
