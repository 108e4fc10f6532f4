// Real Temporal Schedules, on the local runtime.
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readText } from '../../src/host/files.js';
import { Machine } from '../support/machine.js';
import { planOf, Project } from '../support/project.js';
import { until, write } from '../support/scratch.js';
import { clientOf } from '../support/cluster.js';

const machine = new Machine();
/** Half a day away, so that only a trigger runs it. */
const LATER = ['--at', `${(new Date().getUTCHours() + 12) % 24}:00`, '--timezone', 'UTC'];

async function listed(project: Project) {
  const { schedules } = await project.json('schedule', 'list');
  return schedules.find(({ dir }: { dir: string }) => dir === project.dir);
}

/** Triggers the schedule, and gives the result of that run. */
async function trigger(project: Project): Promise<string> {
  const earlier = await listed(project);
  expect((await project.cli(['schedule', 'trigger', 'nightly'])).exitCode).toBe(0);
  return until(async () => {
    const { lastRunAt, lastResult } = await listed(project);
    return lastRunAt !== earlier.lastRunAt && lastResult !== 'running' ? lastResult : null;
  });
}

test('a schedule skips while a manual loop runs, fires twice, and survives a runtime restart', async () => {
  const agent = 'case $TASK in manual | third) hold $TASK;; esac; work; tick';
  const project = new Project(machine, { tasks: ['manual', 'first', 'second', 'third', 'fourth'], agent });
  await project.start('build', '1', '--detach');
  await project.held('manual');
  await project.json('schedule', 'create', 'often', '--every', '2s', '--max-iterations', '1');
  await until(async () => (await listed(project)).lastResult === 'Skipped. Another loop is running in this checkout.');
  expect(project.calls()).toHaveLength(1);

  project.release('manual');
  await project.held('third');
  expect(project.commits()).toEqual(['manual', 'first', 'second']);
  await machine.cli(['runtime', 'down']);
  project.release('third');
  await machine.cli(['runtime', 'up']);
  await until(() => project.commits().includes('fourth'));
  const { loop } = await project.json('schedule', 'delete', 'often');
  expect(project.calls().map(({ task }) => task)).toEqual(['manual', 'first', 'second', 'third', 'fourth']);
  expect(new Set(project.ledger(loop).map(({ run }) => run)).size).toBe(5);
});

test('a machine that was off runs once for all the ticks that it missed', async () => {
  const project = new Project(machine, { tasks: ['one', 'two', 'three', 'four'] });
  const { loop } = await project.json('schedule', 'create', 'nightly', ...LATER, '--max-iterations', '1');
  // As if it had been created five days ago. The backfill below is the server catching up.
  const path = `checkouts/${loop}/schedules/nightly.json`;
  const stored = JSON.parse(readText(join(machine.home, path))!);
  stored.data.usedUntilMs -= 5 * 86_400_000;
  write(machine.home, { [path]: JSON.stringify(stored) });

  const client = await clientOf(machine);
  const handle = client.schedule.getHandle(`${loop}/nightly`);
  await handle.backfill({ start: new Date(stored.data.usedUntilMs), end: new Date(), overlap: 'ALLOW_ALL' });
  const actions = await until(async () => {
    const { recentActions } = (await handle.describe()).info;
    return recentActions.length === 5 ? recentActions : null;
  });
  const results = await Promise.all(actions.map(({ action }) => client.workflow.result(action.workflow.workflowId)));
  expect(results.filter(({ skipped }) => /not due/.test(skipped))).toHaveLength(4);
  await project.status(({ state }) => state === 'ended');
  expect(project.commits()).toEqual(['one']);
});

test("each run reads today's config, and none calls the agent when nothing is open", async () => {
  const project = new Project(machine, { tasks: ['one', 'two'] });
  await project.json('schedule', 'create', 'nightly', ...LATER);
  project.write({ 'ralph.toml': 'max-iterations = "ten"\n' });
  expect(await trigger(project)).toMatch(/^Could not start.*whole number, got "ten"/);
  project.write({ 'ralph.toml': 'max-iterations = 1\n' });
  expect(await trigger(project)).toBe('limit');
  expect(await trigger(project)).toBe('complete');
  expect(await trigger(project)).toBe('complete');
  expect(project.calls()).toHaveLength(2);
});

test('plan-build plans, then builds within the budget of one run', async () => {
  const plan = `printf '%s' '${planOf('one', 'two', 'three')}' >"$RALPH_TASK_FILE"`;
  const agent = `if [ "$RALPH_PHASE" = plan ]; then ${plan}; else work; tick; fi; bill 1`;
  const project = new Project(machine, { files: { 'specs/app.md': '# App\n' }, agent });
  await project.json('schedule', 'create', 'nightly', 'plan-build', ...LATER, '--agent-output=claude', '--max-cost=3');
  expect(await trigger(project)).toBe('limit');
  expect(project.calls().map(({ phase }) => phase)).toEqual(['plan', 'plan', 'build']);
});

test('a schedule is created with warnings, listed, paused, resumed and deleted', async () => {
  const project = new Project(machine, { tasks: ['one'] });
  const create = ['schedule', 'create', 'nightly', '--cron', '30 2 * 3 *', '--timezone', 'Europe/Paris'];
  expect(await project.cli(create)).toMatchObject({
    stdout: expect.stringMatching(/^Created nightly. It runs next at \d{4}-0[23]-/),
    stderr: expect.stringMatching(/02:30 on \S+ does not exist.*No budget or time limit/s),
  });
  expect(await project.cli(create)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Delete it first') });
  const nextRunAt = expect.stringMatching(/-03-\d\dT0[01]:30:00/);
  expect(await listed(project)).toMatchObject({ when: '30 2 * 3 * (Europe/Paris)', nextRunAt, lastRunAt: null });

  await project.cli(['schedule', 'pause', 'nightly']);
  await until(async () => (await listed(project)).paused);
  expect((await project.cli(['schedule', 'list'])).stdout).toMatch(/nightly .* build .*Paris\) +paused/);
  await project.cli(['schedule', 'resume', 'nightly']);
  await until(async () => (await listed(project)).nextRunAt);
  await project.cli(['schedule', 'delete', 'nightly']);
  expect(await listed(project)).toBeUndefined();
  // Other folders have a schedule of that name, and a second delete must not take one of theirs.
  const again = await project.cli(['schedule', 'delete', 'nightly']);
  expect(again).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('no schedule called "nightly"') });
});

test.each([
  [['../up', ...LATER], /name may have/],
  [['nightly'], /Say when to run/],
  [['nightly', 'specs', ...LATER], /cannot be scheduled/],
  [['nightly', ...LATER, '--prompt-file', '-'], /stdin/],
  [['nightly', '--cron', '0 2 L * *'], /0 2 L \* \*.* is not valid/],
])('schedule create %j is bad usage, and creates nothing', async (args, message) => {
  const project = new Project(machine, { tasks: ['one'] });
  const result = await project.cli(['schedule', 'create', ...args]);
  expect(result).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
  expect(await listed(project)).toBeUndefined();
});
