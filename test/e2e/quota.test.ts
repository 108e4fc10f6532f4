// `--keep-quota`, and limits that an agent gives no way to hold.
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { openRun } from '../support/steps.js';

const machine = Machine.shared();

/** An agent with a login of its own, which has used three quarters of a window that resets in an hour. */
function lowOnQuota() {
  const window = { utilization: 0.75, resetsAt: Math.floor(Date.now() / 1000) + 3600 };
  const event = {
    type: 'rate_limit_event',
    rate_limit_info: { status: 'allowed', unifiedWindows: { five_hour: window } },
  };
  const project = new Project(machine, {
    tasks: ['one', 'two'],
    agent: `work; tick; echo '${JSON.stringify(event)}'; bill 0`,
  });
  Object.assign(project.env, { RALPH_AGENT_OUTPUT: 'claude', CLAUDE_CONFIG_DIR: project.control });
  return { project, resetsAtMs: window.resetsAt * 1000 };
}

test('with less left than is to be kept, the loop sleeps until the reset, or until the reserve is lowered', async () => {
  const { project, resetsAtMs } = lowOnQuota();
  const running = project.run('build', '--keep-quota', '30');
  const waiting = await project.status(({ state }) => state === 'waiting');
  expect(waiting).toMatchObject({ iterations: 1, quota: [{ agent: 'claude', window: '5-hour', leftPercent: 25 }] });
  expect(Date.parse(waiting.wakeAt!) - resetsAtMs).toBe(2000);
  expect((await project.cli(['status'])).stdout).toContain("claude's 5-hour window: 25% left");
  expect((await project.json('usage')).quota).toContainEqual(waiting.quota![0]);
  expect(project.calls()).toHaveLength(1);

  await project.cli(['set', 'keep-quota=25']);
  expect(await running).toMatchObject({ exitCode: 0, iterations: 2, warnings: [] });
});

test("the reserve holds for a review, and for a later run's first call", async () => {
  const { project } = lowOnQuota();
  const first = await openRun(project, { 'keep-quota': 30, review: true });
  expect(await first.iterate()).toMatchObject({ verdict: 'interrupted', reviewTrouble: { kind: 'usage-limit' } });
  await first.end();
  const second = await openRun(project, { 'keep-quota': 30 });
  expect(await second.iterate('two')).toMatchObject({ verdict: 'skipped', reserve: { kind: 'usage-limit' } });
  expect(project.calls()).toHaveLength(1);
  await second.end();
});

test('a limit that cannot hold is refused or warned of, and is not listed', async () => {
  const project = new Project(machine, { tasks: ['one'] });
  const dryRun = (...flags: string[]) => project.cli(['start', 'build', '--dry-run', ...flags]);
  expect(await dryRun('--keep-quota', '30')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('cannot be enforced'),
  });
  const byToken = ['--agent-output', 'claude', '--env', 'ANTHROPIC_API_KEY=not-a-real-key', '--keep-quota', '30%'];
  expect((await dryRun(...byToken)).stderr).toMatch(/Limits: 50 iterations\n--keep-quota does not hold/);

  const { stderr, warnings } = await project.start('build', '--max-daily-cost', '1000');
  expect(stderr).toMatch(/Limits: 50 iterations\nThe daily cap cannot hold/);
  expect(warnings).toEqual([expect.stringContaining('no cap on cost has counted it')]);
});
