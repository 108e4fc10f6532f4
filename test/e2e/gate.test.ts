// What the terminal says of the gate. Its verdicts are tested on the steps alone.
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { planOf, Project } from '../support/project.js';

const machine = Machine.shared();

test('work on a failing baseline is unverified, and the loop repairs the check before it ends', async () => {
  const agent = 'if [ "$TASK" = one ]; then work; tick; else rm broken; fi';
  const project = new Project(machine, { tasks: ['one'], files: { broken: '' }, agent });
  const result = await project.start('build');
  expect(result).toMatchObject({ exitCode: 0, recent: [{ verified: false }, { verified: true }] });
  expect(result.stderr).toContain('Failing before any work: `sh check.sh`');
  expect(project.calls()[1].prompt).toContain('expected 4, got 5');
});

test('with no checks known, the start and the result say so', async () => {
  const result = await new Project(machine, { files: { 'PLAN.md': planOf('one') } }).start('build');
  expect(result).toMatchObject({ exitCode: 0, reason: expect.stringContaining('unverified') });
  expect(result.stderr).toContain('No checks are known');
});

test('a title with shell syntax and escape codes stays text', async () => {
  const title = '$(touch pwned) `touch pwned` "; \x1b[2Jclear';
  const agent = `echo work >a; edit 's/\\[ \\]/[x]/' PLAN.md; printf '\\033]0;title\\007'`;
  const project = new Project(machine, { tasks: [title], agent });
  const { exitCode, stderr } = await project.start('build');
  expect([exitCode, project.read('pwned')]).toEqual([0, null]);
  expect(project.commits()[0]).toContain('$(touch pwned)');
  expect(stderr + project.commits()[0]).not.toContain('\x1b');
});
