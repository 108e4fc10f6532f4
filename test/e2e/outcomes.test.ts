// Every outcome, with its reason and exit code.
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';

const machine = Machine.shared();
const tasks = ['one', 'two', 'three'];

test('complete exits 0, with one commit for each task and no call after the last', async () => {
  const project = new Project(machine, { tasks });
  expect(await project.start('build')).toMatchObject({
    exitCode: 0,
    state: 'ended',
    outcome: 'complete',
    iterations: 3,
    tasks: { total: 3, done: 3, open: 0, blocked: 0 },
  });
  expect(project.commits()).toEqual(tasks);
  expect(project.calls().map(({ task }) => task)).toEqual(tasks);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('failed exits 1 after one call, and names the cause', async () => {
  const project = new Project(machine, { tasks });
  const result = await project.start('build', '--agent-cmd', 'no-such-program');
  expect(result).toMatchObject({ exitCode: 1, outcome: 'failed', reason: expect.stringContaining('no-such-program') });
  expect(project.ledger(result.workflowId)).toHaveLength(1);
});

test.each([
  [['--max-iteratons', '3'], /unknown option.*\n.*--max-iterations/],
  [['--max-iterations', 'ten'], /whole number, got "ten"/],
  [['--max-cost', '5'], /max-cost cannot be enforced/],
])('bad usage %j exits 2 and starts nothing', async (args, message) => {
  const project = new Project(machine, { tasks });
  expect(await project.start('build', ...args)).toEqual({ exitCode: 2, stderr: expect.stringMatching(message) });
  expect(project.calls()).toEqual([]);
});

test.each([[['--max=2']], [['--max', '2']], [['2']]])('limit exits 3 after %j', async (args) => {
  const project = new Project(machine, { tasks });
  expect(await project.start('build', ...args)).toMatchObject({ exitCode: 3, outcome: 'limit', iterations: 2 });
  expect(project.calls()).toHaveLength(2);
});

test('stuck exits 4 when nothing changes, makes no commit and shows the question', async () => {
  const project = new Project(machine, { tasks, agent: 'echo "Which database should I use?"' });
  const reason = expect.stringMatching(/No progress in 3 iterations.*Which database should I use\?/);
  expect(await project.start('build')).toMatchObject({ exitCode: 4, outcome: 'stuck', reason });
  expect(project.commits()).toEqual([]);
});

test('stuck exits 4 when the agent keeps failing', async () => {
  const project = new Project(machine, { tasks, agent: 'echo "it crashed" >&2; exit 1' });
  const reason = expect.stringMatching(/failed 3 times in a row.*it crashed/);
  expect(await project.start('build')).toMatchObject({ exitCode: 4, outcome: 'stuck', reason });
});

test('needs-human exits 5 and lists what only a person can do', async () => {
  const agent =
    'if [ "$TASK" = dns ]; then echo "<needs-human>It needs the dashboard.</needs-human>"; else work; tick; fi';
  const project = new Project(machine, { tasks: ['dns', 'Manual: sign the contract', 'one'], agent });
  const result = await project.start('build');
  expect(result).toMatchObject({ exitCode: 5, outcome: 'needs-human', tasks: { done: 1, blocked: 2 } });
  expect(result.reason).toMatch(/dns \(.*It needs the dashboard.*sign the contract/);
  expect(project.calls()).toHaveLength(2);
});

test('stopped exits 6 once the current iteration is committed', async () => {
  const project = new Project(machine, { tasks, agent: 'hold a; work; tick' });
  const ending = project.start('build');
  await project.held('a');
  await project.cli(['stop']);
  project.release('a');
  expect(await ending).toMatchObject({ exitCode: 6, outcome: 'stopped', iterations: 1 });
  expect(project.commits()).toEqual(['one']);
});

test('Ctrl+C exits 130, ends the agent and keeps its work', async () => {
  const project = new Project(machine, { tasks, agent: 'work; hold a; tick' });
  const client = project.cli(['start', 'build']);
  let said = '';
  client.stderr.on('data', (chunk) => (said += chunk));
  await project.held('a');
  await project.status(() => said.includes('#1 one'));
  client.kill('SIGINT');
  expect((await client).exitCode).toBe(130);
  expect(machine.processes(/RALPH_CALL=/)).toEqual([]);
  expect(project.read('one.txt')).toBe('one\n');
});

test('a mistyped command, the wrong folder and a mistyped check each get a hint', async () => {
  const project = new Project(machine, { tasks: ['one'], files: { 'sub/a.txt': '' } });
  expect((await project.cli(['stauts'])).stderr).toContain('did you mean "status"?');
  const { stderr } = await project.cli(['start', 'build'], { cwd: `${project.dir}/sub` });
  expect(stderr).toContain(`There is PLAN.md in ${project.dir}`);
  expect((await project.start('build', '1', '--validate', 'sh chek.sh')).intro[1]).toMatch(/last line: .*chek\.sh/);
});
