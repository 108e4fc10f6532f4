// A person at a real terminal: the interview, --step and --interactive.
import { expect, test } from '@jest/globals';
import { signalAll } from '../../src/host/process/table.js';
import { awaitsApproval, FUNNEL_AGENT } from '../support/funnel.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { inTerminal } from '../support/terminal.js';

const WIDE = 'stty cols 120 rows 40; exec $RALPH';
const machine = Machine.shared();

test('start all takes typed and pasted answers and both approvals', async () => {
  const project = new Project(machine, { agent: FUNNEL_AGENT });
  const terminal = inTerminal(project, `${WIDE} start all "a library"`);
  await terminal.shows(/Question 1\?[^]*> /);
  terminal.type('First paragraph.\r\rSecond paragraph.\r\r');
  await terminal.shows(/Question 2\?[^]*> /);
  terminal.type('Go ahead.\r\x04');
  await terminal.shows(/Write specs\/00-books\.md[^]*> /);
  terminal.type('y\r');
  await terminal.shows(/Build the 2 open tasks[^]*> /);
  terminal.type('y\r');

  expect(await terminal.exitCode()).toBe(0);
  expect(project.calls()[1]!.prompt).toContain('First paragraph.\n\nSecond paragraph.');
  expect(project.commits()).toEqual(['one', 'two']);
});

test('an answer that is typed while the runtime is dead arrives once', async () => {
  const project = new Project(machine, { agent: FUNNEL_AGENT });
  await machine.cli(['runtime', 'up']);
  const runtime = machine.processes();
  const terminal = inTerminal(project, `${WIDE} start specs`);
  await terminal.shows(/Question 1\?[^]*> /);
  signalAll(runtime, 'SIGKILL');
  terminal.type('For pupils.\r\r');
  await terminal.shows(/Question 2\?[^]*> /);
  terminal.type('\x03');

  expect(await terminal.exitCode()).toBe(130);
  expect(project.read('SPECS_INTERVIEW.md')!.match(/For pupils/g)).toHaveLength(1);
});

test('a yes does not replace a spec that appeared after the question', async () => {
  const project = new Project(machine, { agent: FUNNEL_AGENT });
  const terminal = inTerminal(project, `${WIDE} start specs "Go ahead"`);
  await terminal.shows(/Write specs\/00-books\.md[^]*> /);
  project.write({ 'specs/00-books.md': 'Mine\n' });
  terminal.type('y\r');
  await terminal.shows(/would replace specs\/00-books\.md[^]*> /);
  terminal.type('\x03');

  expect(await terminal.exitCode()).toBe(130);
  expect(project.read('specs/00-books.md')).toBe('Mine\n');
});

test('--step shows the diff of each iteration and goes on only after a yes', async () => {
  const project = new Project(machine, { tasks: ['one', 'two', 'three'] });
  const terminal = inTerminal(project, `${WIDE} start build --step`);
  await terminal.shows(/\+one\r?\n[^]*after iteration 1[^]*> /);
  expect(project.calls()).toHaveLength(1);
  terminal.type('y\r');
  await terminal.shows(/\+two\r?\n[^]*after iteration 2[^]*> /);
  terminal.type('n\r');

  expect(await terminal.exitCode()).toBe(6);
  expect(project.commits()).toEqual(['one', 'two']);
});

test('--step without a terminal waits for approve, but not after the last task', async () => {
  const project = new Project(machine, { tasks: ['one', 'two'] });
  const ending = project.start('build', '--step');
  await awaitsApproval(project, 'after iteration 1');
  await project.cli(['approve']);
  expect(await ending).toMatchObject({ exitCode: 0, iterations: 2 });
});

test('--interactive gives the agent the terminal, and the loop still checks, commits and counts', async () => {
  const agent = `[ -t 0 ] && [ -t 1 ] || exit 1
    printf 'Your wish for %s? ' "$TASK"; read wish
    rm -f broken; touch "$wish"; tick`;
  const project = new Project(machine, { tasks: ['one', 'two'], agent });
  const terminal = inTerminal(project, `${WIDE} start build --interactive`);
  for (const [task, wish] of [
    ['one', 'broken'],
    ['one', 'first.txt'],
    ['two', 'second.txt'],
  ]) {
    await terminal.shows(new RegExp(`Your wish for ${task}\\? `));
    terminal.type(`${wish}\r`);
  }

  expect(await terminal.exitCode()).toBe(0);
  expect(await project.status()).toMatchObject({ outcome: 'complete', iterations: 3, costBasis: 'unknown' });
  expect(project.calls()[1]!.prompt).toContain('FAIL: expected 4, got 5');
  expect(project.commits()).toEqual(['one', 'two']);
  expect(project.git('ls-files')).toMatch(/first\.txt[^]*second\.txt/);
});

test('--interactive is refused without a terminal', async () => {
  const result = await new Project(machine, { tasks: ['one'] }).start('build', '--interactive');
  expect(result).toEqual({ exitCode: 2, stderr: expect.stringContaining('needs a terminal') });
});
