// Caps on money, tokens and time, and the ledger behind them.
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';

const machine = Machine.shared({ RALPH_AGENT_OUTPUT: 'claude' });
const tasks = ['one', 'two', 'three', 'four', 'five', 'six'];

test('max-cost ends the run, --resume carries its spend, and max-total-cost counts every run', async () => {
  const project = new Project(machine, { tasks, agent: 'work; tick; bill 0.25' });
  const first = await project.run('build', '--max-cost', '0.5');
  expect(first).toMatchObject({ exitCode: 3, iterations: 2, costUsd: 0.5, costBasis: 'reported', tasks: { done: 2 } });
  expect(await project.run('build', '--resume', '--max-cost', '0.75')).toMatchObject({
    iterations: 3,
    costUsd: 0.75,
  });
  expect(await project.run('build', '--max-total-cost', '1')).toMatchObject({
    exitCode: 3,
    iterations: 1,
    costUsd: 0.25,
  });
  expect(await project.run('build', '--max-total-cost', '1')).toMatchObject({ exitCode: 3, iterations: 0 });
  expect(project.ledger(first.workflowId).map(({ costUsd }) => costUsd)).toEqual([0.25, 0.25, 0.25, 0.25]);
});

test.each([
  ['--max-cost', '0.5', /max-cost/],
  ['--max-tokens', '500000', /max-tokens/],
])('a call that crosses %s is ended, and what it spent is counted', async (flag, cap, reason) => {
  const project = new Project(machine, { tasks, agent: 'work; spend 300000; spend 300000; hold never' });
  const result = await project.run('build', flag, cap);
  expect(result).toMatchObject({
    exitCode: 3,
    costUsd: 0.6,
    costBasis: 'estimated',
    reason: expect.stringMatching(reason),
  });
  expect(project.ledger(result.workflowId)).toMatchObject([{ cut: 'budget', costUsd: 0.6 }]);
  expect(project.read('one.txt')).toBe('one\n');
});

test('max-call-cost ends one call and the run goes on', async () => {
  const agent = '[ $CALL != 1 ] || { spend 300000; hold never; }; work; tick; bill 0.1';
  const project = new Project(machine, { tasks: ['one'], agent });
  expect(await project.run('build', '--max-call-cost', '0.2')).toMatchObject({ exitCode: 0, costUsd: 0.4 });
});

test('an agent that takes a budget is given what is left, and the start names the kind of credential', async () => {
  const project = new Project(machine, { tasks, agent: null, env: { ANTHROPIC_API_KEY: 'not-a-real-key' } });
  await machine.standIn('stand-in', 'exec sh "$CONTROL/agent.sh" "$@"');
  project.script('echo "$*" | grep -o "max-budget-usd [0-9.]*" >>budgets; tick; bill 0.25');
  const { stderr } = await project.start('build', '2', '--agent=claude', '--agent-bin=stand-in', '--max-cost=1');
  expect(
    project
      .read('budgets')!
      .match(/[\d.]+/g)!
      .map(Number),
  ).toEqual([1, 0.75]);
  expect(stderr).toMatch(/Agent: claude \(.*ANTHROPIC_API_KEY/);
  expect(stderr).not.toContain('not-a-real-key');
});

test('four lanes overshoot a cap by no more than one model request each', async () => {
  const agent = 'hold "$TASK"; spend 400000; hold never';
  const project = new Project(machine, { tasks, agent });
  const ending = project.run('build', '--parallel', '4', '--max-cost', '1');
  const lanes = tasks.slice(0, 4);
  for (const task of lanes) await project.held(task);
  for (const task of lanes) project.release(task);
  const { exitCode, costUsd } = await ending;
  expect([exitCode, project.calls().length]).toEqual([3, 4]);
  expect(costUsd).toBeGreaterThanOrEqual(1);
  expect(costUsd).toBeLessThanOrEqual(1 + 4 * 0.4);
  expect(machine.processes(/RALPH_CALL=/)).toEqual([]);
});

test.each([
  ['a call', 'hold never', []],
  ['a wait', 'work; tick; bill 0', ['--cooldown', '1h']],
])('max-duration ends the run during %s', async (_, agent, flags) => {
  const result = await new Project(machine, { tasks, agent }).run('build', '--max-duration', '2', ...flags);
  expect(result).toMatchObject({ exitCode: 3, reason: expect.stringContaining('max-duration') });
  expect(machine.processes(/RALPH_CALL=/)).toEqual([]);
});
