// Stopping, pausing and steering a running loop.
import { describe, expect, test } from '@jest/globals';
import { fillHistory, isRenewed } from '../support/cluster.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { until } from '../support/scratch.js';

const machine = Machine.shared();
const tasks = ['one', 'two', 'three'];
const STUBBORN = `in_new_session sh -c 'trap "" INT TERM HUP; touch "$CONTROL/stray"; while :; do sleep 1; done' &
  until [ -e "$CONTROL/stray" ]; do sleep 0.02; done`;

describe('a grandchild in its own session that ignores signals', () => {
  test.each([
    ['a normal end', 'work; tick', []],
    ['a timeout', 'hold never', ['--agent-timeout', '2']],
  ])('is gone after %s', async (_, rest, flags) => {
    await new Project(machine, { tasks, agent: `${STUBBORN}\n${rest}` }).run('build', '1', ...flags);
    expect(machine.processes(/RALPH_CALL=/)).toEqual([]);
  });

  test('is gone after stop --now, with an agent that ignores them too', async () => {
    const project = new Project(machine, { tasks, agent: `${STUBBORN}\ntrap "" INT TERM; work; tick; hold a` });
    const ending = project.run('build');
    await project.held('a');
    await project.cli(['stop', '--now']);
    expect(await ending).toMatchObject({ exitCode: 6, tasks: { done: 0 } });
    expect(machine.processes(/RALPH_CALL=/)).toEqual([]);
    expect([project.commits(), project.read('one.txt')]).toEqual([[], 'one\n']);
  });
});

test.each(['cancel', 'terminate'])(
  "Temporal's own %s ends the agent, and the next run goes on from its work",
  async (verb) => {
    const project = new Project(machine, { tasks: ['one'], agent: '[ $CALL = 2 ] || { work; hold a; }; tick' });
    const ending = project.run('build');
    await project.held('a');
    await machine.temporal('workflow', verb, '--workflow-id', (await project.status()).workflowId);
    expect(await ending).toMatchObject({ exitCode: 6, outcome: 'stopped' });
    await until(() => machine.processes(/RALPH_CALL=/).length === 0);
    expect((await project.run('build')).exitCode).toBe(0);
    expect(project.calls()[1].prompt).toContain('left uncommitted work in one.txt');
    expect(project.git('show', 'HEAD:one.txt')).toBe('one');
  },
);

test('a STOP file ends the loop, also during a wait, and one left from before is named', async () => {
  const project = new Project(machine, { tasks, agent: 'work; tick; [ $CALL != 1 ] || echo "ESCALATE: no key" >STOP' });
  expect(await project.start('build')).toMatchObject({
    exitCode: 5,
    iterations: 1,
    reason: expect.stringContaining('no key'),
  });

  const ending = project.start('build', '--cooldown', '1h');
  await project.status(({ reason }) => reason === 'cooldown');
  project.write({ STOP: '' });
  expect(await ending).toMatchObject({ exitCode: 6, reason: 'Stopped by the STOP file.' });

  project.write({ STOP: 'old' });
  expect(await project.start('build')).toEqual({
    exitCode: 1,
    stderr: expect.stringContaining('STOP is left from before'),
  });
});

test('pause holds the loop, and steer and set take effect when it goes on', async () => {
  const agent = 'hold a; work; tick; echo "$RALPH_AGENT_MODEL" >>models';
  const project = new Project(machine, { tasks: [...tasks, 'four'], agent });
  const ending = project.start('build', '--model', 'small');
  await project.held('a');
  await project.cli(['pause']);
  project.release('a');
  expect(await project.status(({ state }) => state === 'paused')).toMatchObject({ iterations: 1 });

  expect((await project.cli(['steer', 'Use tabs.'])).exitCode).toBe(0);
  expect((await project.cli(['set', 'max-iterations=3', 'model=large'])).exitCode).toBe(0);
  expect(await project.cli(['set', 'max-iterations=many'])).toMatchObject({ exitCode: 2 });
  expect((await project.cli(['set', 'max-cost=1'])).stderr).toContain('cannot be enforced');
  await project.cli(['resume']);
  expect(await ending).toMatchObject({ exitCode: 3, iterations: 3 });
  expect(project.calls().map(({ prompt }) => prompt.includes('Use tabs.'))).toEqual([false, true, false]);
  expect(project.read('models')).toBe('small\nlarge\nlarge\n');
});

test('resume ends a cooldown early, and stop ends the loop at once during one', async () => {
  const project = new Project(machine, { tasks });
  const ending = project.run('build', '--cooldown', '1h');
  await project.status(({ reason }) => reason === 'cooldown');
  await project.cli(['resume']);
  await project.status(({ reason, iterations }) => reason === 'cooldown' && iterations === 2);
  await project.cli(['stop']);
  expect(await ending).toMatchObject({ exitCode: 6, iterations: 2 });
});

test('no guidance is lost or given twice across continue-as-new', async () => {
  const project = new Project(machine, { agent: 'echo $CALL >churn; hold $CALL' });
  const ending = project.start('--prompt', 'Go on.', '--max-iterations', '4');
  const { workflowId } = await project.status();
  for (const call of ['1', '2', '3']) {
    await project.held(call);
    await project.cli(['steer', `guidance ${call}`]);
    if (call === '2') await fillHistory(machine, workflowId);
    project.release(call);
  }
  project.release('4');
  expect(await ending).toMatchObject({ iterations: 4 });
  const given = project.calls().map(({ prompt }) => prompt.match(/guidance \d+/g));
  expect(given).toEqual([null, ['guidance 1'], ['guidance 2'], ['guidance 3']]);
  expect(await isRenewed(machine, workflowId)).toBe(true);
});

test('status shows a stop that is on its way, and guidance that came too late is named', async () => {
  const project = new Project(machine, { tasks, agent: 'hold a; work; tick' });
  const ending = project.run('build');
  await project.held('a');
  await project.cli(['steer', 'Use tabs.']);
  await project.cli(['stop']);
  expect((await project.cli(['status'])).stdout).toContain('It will stop after this iteration.');
  project.release('a');
  expect(await ending).toMatchObject({ pending: null, warnings: [expect.stringContaining('Use tabs.')] });
});
