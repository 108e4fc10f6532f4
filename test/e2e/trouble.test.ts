// What a provider or an agent can do wrong, and what the loop does about each kind.
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { build } from '../support/steps.js';

const machine = Machine.shared({ RALPH_RETRY_DELAY: '50ms' });
const tasks = ['one'];
const env = { RALPH_AGENT_OUTPUT: 'claude' };
const STRICT_FLAGS = { 'max-iterations': 1, 'max-attempts': 1, 'max-failures': 1, 'max-no-progress': 1 };
const STRICT = Object.entries(STRICT_FLAGS).map(([name, value]) => `--${name}=${value}`);

test('a usage limit is slept through, survives runtime down and up, and uses up no count', async () => {
  const resetAt = Math.floor(Date.now() / 1000) + 3600;
  const agent = `[ $CALL != 1 ] || fail "Claude AI usage limit reached|${resetAt}"; work; tick; bill 0.1`;
  const project = new Project(machine, { tasks, agent, env });
  const ending = project.start('build', ...STRICT);
  const { wakeAt } = await project.status(({ state }) => state === 'waiting');
  expect(Date.parse(wakeAt!) - resetAt * 1000).toBe(2000);

  await project.cli(['runtime', 'down']);
  await project.cli(['runtime', 'up']);
  expect(await project.status((status) => status.recent.length > 0)).toMatchObject({
    state: 'waiting',
    wakeAt,
    iterations: 0,
  });
  expect((await project.cli(['status'])).stdout).toMatch(/Waiting until \d{4}-.*usage limit/);
  expect(project.calls()).toHaveLength(1);
  await project.cli(['resume']);
  expect(await ending).toMatchObject({ exitCode: 0, iterations: 1 });
});

test.each([
  ['a usage limit that resets soon', 'echo "Claude AI usage limit reached|$(($(date +%s) + 1))"; exit 1'],
  ['a usage limit whose reset is past', 'echo "Claude AI usage limit reached|1750780800"; exit 0'],
  ['a usage limit with no reset time', `echo "You've hit your usage limit."; exit 1`],
  ["a usage limit in the user's own words", 'echo "Come back tomorrow"; exit 1'],
  ['an overloaded provider', 'echo "API Error: 529"; exit 1'],
])('after %s the loop tries again by itself', async (_, trouble) => {
  const project = new Project(machine, { tasks, agent: `if [ $CALL -le 2 ]; then ${trouble}; fi; work; tick` });
  expect(await build(project, { ...STRICT_FLAGS, 'limit-pattern': 'back tomorrow' })).toMatchObject({
    exitCode: 0,
    iterations: 1,
  });
  expect(project.calls()).toHaveLength(3);
});

test('transient errors without end are stuck', async () => {
  const project = new Project(machine, { tasks, agent: 'fail "API Error: 529"', env });
  expect(await project.run('build', '--max-retries', '2')).toMatchObject({ exitCode: 4, iterations: 0 });
  expect(project.calls()).toHaveLength(3);
});

test('words about limits in a task or a summary cause no wait', async () => {
  const agent = 'work; tick; echo "I added rate limiting, and a usage limit for each account."';
  const project = new Project(machine, { tasks: ['usage limit reached page', 'two'], agent });
  expect(await project.run('build', '--retry-delay', '1h')).toMatchObject({ exitCode: 0, iterations: 2 });
});

test.each([
  ['Invalid API key · Please run /login', /Invalid API key.*log/i],
  ['Credit balance is too low', /Credit balance is too low\. \w/],
])('"%s" ends the run after one call with a remedy, and it can be resumed', async (message, reason) => {
  const project = new Project(machine, {
    tasks,
    agent: `[ $CALL != 1 ] || fail "${message}"; work; tick; bill 0`,
    env,
  });
  expect(await project.run('build')).toMatchObject({ exitCode: 5, reason: expect.stringMatching(reason) });
  expect(project.calls()).toHaveLength(1);
  expect((await project.run('build', '--resume')).exitCode).toBe(0);
});

test('with no agent installed, the start says what to do', async () => {
  const result = await new Project(machine, { tasks, agent: null }).start('build');
  expect(result).toEqual({ exitCode: 1, stderr: expect.stringContaining('No coding agent was found on PATH') });
});

test('a denial stops the loop only when the agent got nowhere', async () => {
  const denials = [{ tool_name: 'Bash', tool_use_id: 'a', tool_input: { command: 'cargo build' } }];
  const denied = `echo '${JSON.stringify({ type: 'result', result: 'Denied.', total_cost_usd: 0, permission_denials: denials })}'`;
  const project = new Project(machine, { tasks: ['one', 'two'], agent: `[ $CALL != 1 ] || tick; ${denied}`, env });
  const reason = expect.stringMatching(/denied .*cargo build.*--allow-command/);
  expect(await project.run('build')).toMatchObject({ exitCode: 4, iterations: 2, tasks: { done: 1 }, reason });
});

test('the idle timeout ends a silent agent, but not one that keeps changing the tree', async () => {
  const agent = `if [ $CALL = 1 ]; then hold never; fi; for step in $(seq 40); do echo $step >busy; sleep 0.1; done; tick`;
  const project = new Project(machine, { tasks, agent });
  const { exitCode, recent } = await project.run('build', '--idle-timeout', '2.5');
  expect([exitCode, ...recent.map(({ call }) => call!.cut)]).toEqual([0, 'idle', null]);
});

test('the work of a call that overruns its timeout is judged like any other', async () => {
  const project = new Project(machine, { tasks, agent: 'work; tick; hold never' });
  expect(await project.run('build', '--agent-timeout', '2')).toMatchObject({
    exitCode: 0,
    recent: [{ call: { cut: 'timeout' } }],
  });
  expect(project.commits()).toEqual(tasks);
});

test('a 300 KB prompt and 50 MB of output leave only small payloads in history', async () => {
  const agent = `yes "$(seq 300 | xargs)" | head -c 50000000; echo; work; tick`;
  const project = new Project(machine, { tasks, agent, files: { 'PROMPT_build.md': 'Some words. '.repeat(25_000) } });
  const { exitCode, workflowId } = await project.run('build');
  expect([exitCode, project.calls()[0].prompt.length > 300_000]).toEqual([0, true]);
  const { stdout } = await machine.temporal('workflow', 'show', '--workflow-id', workflowId, '--output', 'json');
  expect(Math.max(...JSON.parse(stdout).events.map((event) => JSON.stringify(event).length))).toBeLessThan(64_000);
});
