import { expect, test } from '@jest/globals';
import { Git } from '../../src/host/git/git.js';
import { joinPlans } from '../../src/run/plan/join-plans.js';
import { scratch } from '../support/scratch.js';

const plan = (...lines: string[]) => lines.map((line) => `- ${line}\n`).join('');
const base = plan('[ ] Parse dates', '[ ] Rename files');
const theirs = `${base}- [ ] Add a dry run\n`;

function join(ours: string) {
  const dir = scratch();
  return joinPlans(new Git(dir, process.env), dir, 'PLAN.md', { ours, base, theirs });
}

test('a finished task that the agent took out of the plan stays done', async () => {
  expect(await join(plan('[x] Rename files'))).toEqual({
    text: plan('[x] Parse dates', '[x] Rename files', '[ ] Add a dry run'),
    notes: [],
  });
});

test("the agent's own task is kept where the lines merge, and named where they do not", async () => {
  expect((await join(`- [ ] Handle time zones\n${base}`)).text).toBe(`- [ ] Handle time zones\n${theirs}`);
  expect(await join(`${base}- [ ] Handle time zones\n`)).toEqual({
    text: theirs,
    notes: [expect.stringContaining('"Handle time zones"')],
  });
});

test('a task that the user opened again stays open', async () => {
  const dir = scratch();
  const plans = { base: base.replace('[ ]', '[x]'), ours: base.replaceAll('[ ]', '[x]'), theirs: base };
  const { text } = await joinPlans(new Git(dir, process.env), dir, 'PLAN.md', plans);
  expect(text).toBe(plan('[ ] Parse dates', '[x] Rename files'));
});
