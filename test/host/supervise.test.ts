import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { readText } from '../../src/host/files.js';
import { exitCodeOf } from '../../src/host/process/call-folder.js';
import { processHost } from '../../src/host/process/host.js';
import { linuxHost } from '../../src/host/process/linux.js';
import { readNumber } from '../../src/host/process/pid-file.js';
import { livePid } from '../../src/host/process/call-folder.js';
import { launch, supervise, type Command } from '../../src/host/process/supervise.js';
import { scratch, until, write } from '../support/scratch.js';

const { birthOf } = processHost;
const HOLD = 'echo $$ >held; while [ ! -e go ] && [ -e held ]; do sleep 0.05; done';
/** Only Linux finds a stray that was never seen in the call and has none of its files open. */
const STRAY_OUTPUT = processHost === linuxHost ? 'ignore' : 'inherit';
/** Leaves behind a process in a session of its own that only SIGKILL ends. */
const STRAY = `"$NODE" -e '
  const stray = ["-c", "trap \\"\\" INT TERM; echo $$ >stray; exec sleep 120"];
  child_process.spawn("/bin/sh", stray, { detached: true, stdio: "${STRAY_OUTPUT}" }).unref()'
  while [ ! -s stray ]; do sleep 0.02; done`;
const never = (): null => null;

function call(script: string, rest: Partial<Command> = {}) {
  const cwd = scratch();
  const dir = join(scratch(), 'a call');
  const env = { PATH: process.env.PATH, NODE: process.execPath };
  const command: Command = { argv: ['/bin/sh', '-c', `echo >>runs; ${script}`], cwd, env, timeoutMs: 0, ...rest };
  const pidOf = (name: string): number | null => readNumber(join(cwd, name));
  return {
    dir,
    command,
    pidOf,
    isGone: (name: string): boolean => birthOf(pidOf(name) ?? process.pid) === null,
    runs: (): number => readText(join(cwd, 'runs'))?.length ?? 0,
    release: (): string => write(cwd, { go: '' }),
    output: (name = 'stdout'): string => readFileSync(join(dir, name), 'utf8'),
  };
}

const bystander = spawn('sleep', ['120'], { stdio: 'ignore' });
afterAll(() => void bystander.kill());

test.concurrent('A command gets its input and only its own variables, and leaves its output and status', async () => {
  const stdin = 'é'.repeat(200_000);
  const { dir, command, output } = call('cat; echo "[$HOME]" >&2; exit 7', { stdin });
  expect(await supervise(dir, command, never)).toMatchObject({ exitCode: 7, cut: null });
  expect([output() === stdin, output('stderr')]).toEqual([true, '[]\n']);
});

test.concurrent('Overlapping and later attempts run a command once, with its whole input', async () => {
  const { dir, command, runs, output } = call('wc -c', { stdin: 'x'.repeat(2e7) });
  const ends = await Promise.all([1, 2, 3, 4].map(() => supervise(dir, command, never)));
  ends.push(await supervise(dir, command, never));
  expect(ends.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0, 0]);
  expect([runs(), Number(output())]).toEqual([1, 2e7]);
});

test.concurrent('A running command is adopted', async () => {
  const { dir, command, runs, pidOf, release } = call(`${HOLD}; exit 3`);
  void launch(dir, command);
  await until(() => pidOf('held'));
  expect(await supervise(dir, command, () => (release(), null))).toMatchObject({ exitCode: 3, cut: null });
  expect(runs()).toBe(1);
});

test.concurrent('A command whose supervisor is killed is still watched to its end', async () => {
  const { dir, command, runs, pidOf, release, output } = call(`${HOLD}; echo finished`);
  const supervisor = launch(dir, command);
  await until(() => pidOf('held'));
  process.kill(livePid(dir, 'supervisor')!, 'SIGKILL');
  await supervisor;
  let looks = 0;
  const end = await supervise(dir, command, () => (++looks === 6 && release(), null));
  expect([end.cut, output(), runs()]).toEqual(['lost', 'finished\n', 1]);
});

test.concurrent('The deadline ends the whole tree while no worker watches', async () => {
  const { dir, command, isGone } = call(`${STRAY}; ${HOLD}`, { timeoutMs: 8000 });
  await launch(dir, command);
  await until(() => isGone('stray'));
  expect(await supervise(dir, command, never)).toMatchObject({ cut: 'timeout' });
});

test.concurrent('A stop sends SIGINT first, so that the agent can report, and ends its strays', async () => {
  const { dir, command, pidOf, isGone, output } = call(`trap 'echo cost; exit 9' INT; ${STRAY}; ${HOLD}`);
  const end = await supervise(dir, command, () => (pidOf('held') ? 'stop' : null));
  expect([end.cut, end.exitCode, output(), isGone('stray')]).toEqual(['stop', 9, 'cost\n', true]);
});

test.concurrent('A command that ignores every signal it can is killed, and keeps its reason', async () => {
  const { dir, command, pidOf, isGone } = call(`trap '' INT TERM; ${HOLD}`);
  const end = await supervise(dir, command, () => (pidOf('held') ? 'idle' : null));
  expect([end.cut, isGone('held')]).toEqual(['idle', true]);
});

test.concurrent('A normal end takes strays along, and no other process', async () => {
  const { dir, command, isGone } = call(`${STRAY}; env -i sleep 120 & echo $! >bare`, { timeoutMs: 120_000 });
  const other = call(HOLD);
  const otherEnd = supervise(other.dir, other.command, never);
  await until(() => other.pidOf('held'));
  expect(await supervise(dir, command, never)).toMatchObject({ exitCode: 0, cut: null });
  await until(() => isGone('bare'));
  expect([isGone('stray'), exitCodeOf(other.dir)]).toEqual([true, null]);
  other.release();
  expect(await otherEnd).toMatchObject({ exitCode: 0 });
});

test.concurrent(
  'A stray that was seen in the call is ended after its parent and its group leader are gone',
  async () => {
    const leader = `sleep 120 & echo $! >stray; ${HOLD}`;
    const script = `perl -MPOSIX -e 'setsid; exec @ARGV' sh -c '${leader}' >/dev/null 2>&1 </dev/null`;
    const { dir, command, pidOf, isGone, release } = call(script);
    const wasSeen = () => processHost === linuxHost || readText(join(dir, 'tree'))?.includes(`${pidOf('stray')} `);
    const end = await supervise(dir, command, () => (pidOf('held') && wasSeen() && release(), null));
    expect([end.exitCode, isGone('stray')]).toEqual([0, true]);
  },
);

test.concurrent('A stop before the start runs nothing', async () => {
  const { dir, command } = call(':');
  expect(await supervise(dir, command, () => 'stop')).toMatchObject({ exitCode: null, cut: 'stop' });
  expect(existsSync(dir)).toBe(false);
});

test.concurrent('A folder that was prepared but never claimed is run, with the whole input', async () => {
  const { dir, command, output } = call('cat', { stdin: 'whole' });
  write(dir, { stdin: 'wh', uptime: '9999999', stdout: '' });
  expect(await supervise(dir, command, never)).toMatchObject({ exitCode: 0 });
  expect(output()).toBe('whole');
});

test.concurrent.each([
  ['a claim with no pid yet', { 'supervisor.pid': '' }],
  ['half an exit status', { 'supervisor.pid': '', exit: '1', cut: '' }],
  [
    'pids that another process has now',
    { 'supervisor.pid': `${bystander.pid}\n`, 'command.pid': `${bystander.pid}\n` },
  ],
])('A folder with %s is a lost call, and nothing is run or signalled', async (_, files) => {
  const { dir, command, runs } = call(':');
  write(dir, files);
  expect(await supervise(dir, command, never)).toMatchObject({ exitCode: null, cut: 'lost' });
  expect([runs(), birthOf(bystander.pid!)]).toEqual([0, expect.any(String)]);
});

test.concurrent('A missing program is an exit status, and a missing folder an error', async () => {
  const { dir, command, output } = call('', { argv: ['no-such-program'] });
  await expect(supervise(dir, { ...command, cwd: join(dir, 'gone') }, never)).rejects.toThrow('no longer exists');
  expect(await supervise(dir, command, never)).toMatchObject({ exitCode: 127 });
  expect(output('stderr')).toContain('no-such-program');
});

test.concurrent('A command line that is too long is an error', async () => {
  const { dir, command } = call('', { argv: ['echo', 'x'.repeat(5e6)] });
  await expect(supervise(dir, command, never)).rejects.toThrow(/^Could not start a command: .{0,300}$/s);
});
