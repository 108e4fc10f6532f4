import { appendFileSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { signalAll } from '../../src/host/process/table.js';
import { asked, awaitsApproval, FUNNEL_AGENT, PROPOSE } from '../support/funnel.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { scratch, until } from '../support/scratch.js';

const machine = Machine.shared();
const FILE = 'SPECS_INTERVIEW.md';

const times = (project: Project, text: string): number => project.read(FILE)!.split(text).length - 1;
const save = (project: Project, text: string): void => appendFileSync(join(project.dir, FILE), `${text}\n`);

/** As the Web UI sends it: no key, and none of our code. */
async function signalAnswer(workflowId: string, answer: string): Promise<void> {
  const { address } = await machine.runtime();
  const args = [
    '--address',
    address,
    '--workflow-id',
    workflowId,
    '--name',
    'answer',
    '--input',
    JSON.stringify(answer),
  ];
  await execa(machine.env.RALPH_TEMPORAL_BIN!, ['workflow', 'signal', ...args], { env: machine.env, extendEnv: false });
}

test('answers come by command, by file and by signal, and only the approved specs are written', async () => {
  const project = new Project(machine, { agent: FUNNEL_AGENT });
  const ending = project.start('specs', 'a lending library');

  const { workflowId, state } = await asked(project, 'Question 1?');
  expect(state).toBe('waiting');
  expect(machine.processes(/RALPH_CALL=/)).toEqual([]);
  expect(await project.cli(['approve'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Nothing waits'),
  });
  await project.cli(['answer', 'For pupils.']);
  await asked(project, 'Question 2?');
  save(project, 'No fines.');
  await asked(project, 'Question 3?');
  await signalAnswer(workflowId, 'Go ahead.');
  await awaitsApproval(project, 'specs/00-books.md');
  await project.cli(['answer', 'Add magazines.']);
  await project.status(({ approval, iterations }) => approval && iterations === 5);
  expect(existsSync(join(project.dir, 'specs'))).toBe(false);
  await project.cli(['approve']);

  expect(await ending).toMatchObject({ exitCode: 0, outcome: 'complete', iterations: 5 });
  expect(project.read('specs/00-books.md')).toBe('# Books 5\n');
  const answers = ['a lending library', 'For pupils.', 'No fines.', 'Go ahead.', 'Add magazines.'];
  expect(answers.map((answer) => times(project, answer))).toEqual([1, 1, 1, 1, 1]);
  project.calls().forEach(({ prompt }, call) => {
    expect(answers.filter((answer) => prompt.includes(answer))).toEqual(answers.slice(0, call + 1));
  });
  expect(project.commits()).toEqual([]);
});

test('an existing spec is replaced only with --overwrite', async () => {
  const project = new Project(machine, { agent: FUNNEL_AGENT, files: { 'specs/00-books.md': 'Mine\n' } });
  const ending = project.start('specs', 'Go ahead');
  await awaitsApproval(project, 'This replaces specs/00-books.md');

  expect(await project.cli(['approve'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('--overwrite') });
  expect(project.read('specs/00-books.md')).toBe('Mine\n');
  await project.cli(['approve', '--overwrite']);
  expect(await ending).toMatchObject({ exitCode: 0 });
  expect(project.read('specs/00-books.md')).toBe('# Books 1\n');
});

test('a spec path that escapes the folder is refused, and the agent is told why', async () => {
  const outside = scratch();
  const agent = `${PROPOSE}; propose specs/good.md
    case $CALL in 1) propose specs/../up.md;; 2) propose ${outside}/absolute.md;; 3) propose specs/link/linked.md;; esac`;
  const project = new Project(machine, { agent, files: { 'specs/README.md': '' } });
  symlinkSync(outside, join(project.dir, 'specs/link'));

  const result = await project.run('specs');
  expect(result).toMatchObject({ exitCode: 5, reason: expect.stringContaining('symlink') });
  expect(result.recent.map(({ verdict }) => verdict)).toEqual(['rejected', 'rejected', 'rejected']);
  expect(project.calls()[1]!.prompt).toContain('"specs/../up.md" is refused');
  expect(project.calls()[2]!.prompt).toContain('it is absolute');
  expect(readdirSync(outside)).toEqual([]);
  expect(project.git('status', '--porcelain')).toBe('?? specs/link');
});

test('the agent is asked to read only, and what it changes anyway is undone', async () => {
  const agent = 'echo x > stray.txt; echo "May I $RALPH_AGENT_PERMISSION?"';
  const project = new Project(machine, { agent });
  const ending = project.run('specs');
  await asked(project, 'May I read?');
  await project.cli(['stop']);
  expect(await ending).toMatchObject({ exitCode: 6, warnings: [expect.stringContaining('stray.txt')] });
  expect(project.read('stray.txt')).toBeNull();
});

test('the same start goes on from the open question without a call, and --clear starts over', async () => {
  const project = new Project(machine, { agent: FUNNEL_AGENT, git: false });
  async function untilAsked(question: string, ...args: string[]): Promise<void> {
    await project.start('specs', ...args, '--detach');
    await asked(project, question);
    await project.cli(['stop']);
    await project.status(({ outcome }) => outcome === 'stopped');
  }
  await untilAsked('Question 1?', 'a library');
  await untilAsked('Question 1?', 'a library');
  expect([project.calls().length, times(project, 'a library')]).toEqual([1, 1]);

  await untilAsked('Question 2?', 'a bakery', '--clear');
  expect(project.calls()[1]!.prompt).not.toMatch(/a library|Question 1/);
  expect([times(project, 'a library'), times(project, 'a bakery')]).toEqual([0, 1]);
});

test('answers that come while the agent works, or as the loop stops, are each kept once', async () => {
  const project = new Project(machine, { agent: 'hold $CALL; echo "Question $CALL?"' });
  const ending = project.run('specs', 'a library');
  await project.held('1');
  await project.cli(['answer', 'Sent early.']);
  save(project, 'Saved early.');
  project.release('1');
  await project.held('2');
  await project.cli(['answer', 'Sent last.']);
  await project.cli(['stop', '--now']);

  expect(await ending).toMatchObject({ exitCode: 6 });
  expect(project.calls()[1]!.prompt).toMatch(/Saved early[^]*Sent early/);
  expect(['Sent early.', 'Saved early.', 'Sent last.'].map((answer) => times(project, answer))).toEqual([1, 1, 1]);
});

test('a question outlives the runtime, and an answer saved meanwhile is taken once', async () => {
  const project = new Project(machine, { agent: FUNNEL_AGENT });
  await project.start('specs', '--detach');
  await asked(project, 'Question 1?');
  await until(() => {
    const pids = machine.processes();
    signalAll(pids, 'SIGKILL');
    return pids.length === 0;
  });
  save(project, 'Saved in the dark.');

  await asked(project, 'Question 2?');
  await project.cli(['answer', 'Go ahead.']);
  await awaitsApproval(project, 'specs/00-books.md');
  await project.cli(['approve']);
  expect(await project.status(({ outcome }) => outcome)).toMatchObject({ outcome: 'complete', iterations: 3 });
  expect([times(project, 'Saved in the dark.'), times(project, 'Go ahead.')]).toEqual([1, 1]);
});
