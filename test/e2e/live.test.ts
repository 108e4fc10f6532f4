// The live view, in a pseudo-terminal.
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { until } from '../support/scratch.js';
import { inTerminal } from '../support/terminal.js';

const machine = Machine.shared();
const tasks = ['one', 'two'];
const [HIDE_CURSOR, SHOW_CURSOR] = ['\x1b[?25l', '\x1b[?25h'];

/** Prints `restored` if the command leaves the terminal's modes as it found them. */
const checked = (command: string): string =>
  `before=$(stty -g); ${command}; code=$?; [ "$before" = "$(stty -g)" ] && echo restored; exit $code`;

/** The view shows a key at once, so only the history tells that its signal has arrived. */
async function signalled(project: Project, name: string): Promise<void> {
  const [{ address }, { workflowId }] = await Promise.all([machine.runtime(), project.status()]);
  const args = ['workflow', 'show', '--address', address, '--workflow-id', workflowId, '--output', 'json'];
  const history = () => execa(machine.env.RALPH_TEMPORAL_BIN!, args, { env: machine.env, extendEnv: false });
  await until(async () => new RegExp(`"signalName": *"${name}"`).test((await history()).stdout));
}

test("it shows a running call's spend, and its keys pause, resume and stop the loop", async () => {
  const project = new Project(machine, {
    tasks: [...tasks, 'three'],
    agent: 'spend 500000; hold $TASK; work; tick; bill 0.75',
  });
  const terminal = inTerminal(project, checked('$RALPH start --agent-output claude --max-cost 5'));
  await terminal.shows('$0.50 estimated of $5.00 · 500K tokens');
  terminal.type('p');
  await terminal.shows('It will pause after this iteration.');
  await signalled(project, 'pause');
  project.release('one');
  await terminal.shows('#1 done (checked): one.');
  await terminal.shows('Paused.');
  expect(project.calls()).toHaveLength(1);

  terminal.type('r');
  await terminal.shows('$1.25 estimated of $5.00');
  terminal.type('s');
  await terminal.shows('It will stop after this iteration.');
  await signalled(project, 'STOP');
  project.release('two');
  expect(await terminal.exitCode()).toBe(6);
  expect(project.commits()).toEqual(tasks);
  expect(terminal.output()).toContain('restored');
  expect(terminal.output().lastIndexOf(SHOW_CURSOR)).toBeGreaterThan(terminal.output().lastIndexOf(HIDE_CURSOR));
});

test('d and a kill leave the loop running, as does Ctrl+C under watch; under start Ctrl+C stops it', async () => {
  const project = new Project(machine, {
    tasks,
    agent: String.raw`printf 'look\033]0;title\007\033[2J here\n'; hold a`,
  });
  const first = inTerminal(project, checked('$RALPH start'), { NO_COLOR: '1' });
  await first.shows(' here');
  first.type('d');
  expect(await first.exitCode()).toBe(0);
  for (const code of ['\x1b]0;', '\x1b[2J', '\x1b[0m']) expect(first.output()).not.toContain(code);

  const watcher = inTerminal(project, checked('$RALPH watch'));
  await watcher.shows('d detach');
  watcher.type('\x03');
  expect(await watcher.exitCode()).toBe(130);

  const killed = inTerminal(project, checked(`sh -c 'echo $$ >"$CONTROL/held-client"; exec $RALPH watch'`));
  await killed.shows('d detach');
  process.kill(await project.held('client'), 'SIGTERM');
  expect(await killed.exitCode()).toBe(143);
  expect((await project.status()).state).toBe('running');

  const owner = inTerminal(project, checked('$RALPH start'));
  await owner.shows('ctrl+c stop now');
  owner.type('\x03');
  expect(await owner.exitCode()).toBe(130);
  expect((await project.status()).outcome).toBe('stopped');
  for (const terminal of [first, watcher, killed, owner]) expect(terminal.output()).toContain('restored');
});

test('a wait counts down, and r ends it early', async () => {
  const project = new Project(machine, { tasks });
  const terminal = inTerminal(project, '$RALPH start --cooldown 30m');
  await terminal.shows('Going on in 29m');
  terminal.type('r');
  expect(await terminal.exitCode()).toBe(0);
  expect(project.commits()).toEqual(tasks);
});

test('a question gets the keyboard, and the view takes it back', async () => {
  const project = new Project(machine, { tasks, agent: '[ $TASK = one ] || hold a; work; tick' });
  const terminal = inTerminal(project, checked('$RALPH start --step'));
  await terminal.shows('Type y to go on');
  terminal.type('yes\r');
  await terminal.shows('#2 two');
  await terminal.shows('d detach');
  terminal.type('\x03');
  expect(await terminal.exitCode()).toBe(130);
  expect(terminal.output()).toContain('restored');
});

test("an agent's own UI gets the terminal as the shell had it", async () => {
  const agent = 'stty -g >modes; echo "Your turn"; read -r line; echo "$line" >typed; tick';
  const project = new Project(machine, { tasks: ['one'], agent });
  const terminal = inTerminal(project, 'echo "modes $(stty -g)"; $RALPH start --interactive');
  await terminal.shows('Your turn');
  terminal.type('s\r');
  expect(await terminal.exitCode()).toBe(0);
  expect(project.read('typed')).toBe('s\n');
  expect(terminal.output()).toContain(`modes ${project.read('modes')?.trim()}`);
});

test.each([
  ['with no keyboard', '$RALPH start </dev/null'],
  ['as a background job', 'set -m; $RALPH start & wait $!'],
])('%s it draws the view and offers no keys', async (_, command) => {
  const project = new Project(machine, { tasks: ['one'], agent: 'hold a; work; tick' });
  const terminal = inTerminal(project, command);
  await terminal.shows('0/1 tasks');
  project.release('a');
  expect(await terminal.exitCode()).toBe(0);
  expect(terminal.output()).not.toContain('d detach');
});
