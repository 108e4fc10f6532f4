import { expect, test } from '@jest/globals';
import { Git } from '../../src/host/git/git.js';
import { joinPlans } from '../../src/run/plan/join-plans.js';
import { scratch } from '../support/scratch.js';

const plan = (...lines: string[]) => lines.map((line) => `- ${line}\n`).join('');
const base = plan('[ ] Parse dates', '[ ] Rename files');
const theirs = `${base}- [ ] Add a dry run\n`;

const joined = (plans) => joinPlans(new Git(scratch(), process.env), 'PLAN.md', plans);
const join = (ours: string) => joined({ ours, base, theirs });

test('a finished task that the agent took out of the plan stays done', async () => {
  expect(await join(plan('[x] Rename files'))).toEqual({
    text: plan('[x] Parse dates', '[x] Rename files', '[ ] Add a dry run'),
    notes: [],
  });
});

test("the agent's own task is kept, also where the user has added one in the same place", async () => {
  expect((await join(`- [ ] Handle time zones\n${base}`)).text).toBe(`- [ ] Handle time zones\n${theirs}`);
  expect(await join(`${base}- [ ] Handle time zones\n`)).toEqual({
    text: `${base}- [ ] Handle time zones\n- [ ] Add a dry run\n`,
    notes: [],
  });
});

test("the agent's own task is named where the two plans cannot be joined", async () => {
  const users = plan('[ ] Parse dates', '[ ] Rename folders');
  expect(await joined({ base, ours: `${base}- [ ] Handle time zones\n`, theirs: users })).toEqual({
    text: users,
    notes: [expect.stringContaining('"Handle time zones"')],
  });
});

test('a task that the user opened again stays open', async () => {
  const plans = { base: base.replace('[ ]', '[x]'), ours: base.replaceAll('[ ]', '[x]'), theirs: base };
  const { text } = await joined(plans);
  expect(text).toBe(plan('[ ] Parse dates', '[x] Rename files'));
});
