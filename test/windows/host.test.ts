// src/host, called directly in Windows' Node.
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../src/host/install.js';
import type { Files } from '../support/scratch.js';
import { batchFor, folder, node, waitingRoom, windowsPath } from './pc.js';

const WORDS = ['a b', '', 'say "a & b" | more', '^ (a) !b!', '& echo x>injected', 'C:\\dir\\', 'é😀'];
const SHOW = 'console.log(JSON.stringify(process.argv.slice(2)))';
const PRELUDE = `const fs = await import('fs'), { pathToFileURL } = await import('url');
  const host = (name) => import(pathToFileURL(${JSON.stringify(windowsPath(packagePath('dist/host')))} + '/' + name + '.js'));
  const { launch, supervise } = await host('process/supervise');
  let calls = 0;
  const commandOf = (argv, more) => ({ argv, cwd: process.cwd(), env: { ...process.env }, timeoutMs: 0, ...more });
  async function run(argv, more) {
    const dir = process.cwd() + '\\\\call ' + ++calls;
    const { exitCode, cut } = await supervise(dir, commandOf(argv, more), () => null);
    const [stdout, stderr] = ['stdout', 'stderr'].map((name) => fs.readFileSync(dir + '/' + name, 'utf8').trim());
    return { exitCode, cut, stdout, stderr };
  }
  const WORDS = ${JSON.stringify(WORDS)};`;

/** Gives what `body` returns. */
async function inWindows(body: string, files: Files = {}, env = {}) {
  const script = `${PRELUDE}\nconsole.log(JSON.stringify(await (async () => { ${body} })() ?? null));`;
  const { stdout, stderr } = await node(['script.mjs'], folder({ ...files, 'script.mjs': script }), env);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

test("Arguments stay text through a shell line, a batch file and npm's shim", async () => {
  const files = {
    'show.js': SHOW,
    'bin/batch.cmd': '@node "%~dp0..\\show.js" %*\r\n',
    'bin/node_modules/tool/cli.js': SHOW,
    'bin/tool': '#!/bin/sh\n',
    'bin/tool.cmd': '@SET "_prog=node"\r\n@"%_prog%"  "%dp0%\\node_modules\\tool\\cli.js" %*\r\n',
  };
  const outputs = await inWindows(
    `const { PATH, Path = PATH, ...rest } = process.env, env = { ...rest, Path: process.cwd() + '\\\\bin;' + Path };
    const ends = [
      await run(['/bin/sh', '-c', 'node show.js "$@"', 'sh', ...WORDS]),
      await run(['batch', ...WORDS], { env }),
      await run(['tool', ...WORDS, '%PATH%', 'two\\nlines', 'x'.repeat(20000)], { env }),
    ];
    return [...ends.map(({ stdout, stderr }) => stderr || JSON.parse(stdout)), fs.existsSync('injected')];`,
    files,
  );
  expect(outputs).toEqual([WORDS, WORDS, [...WORDS, '%PATH%', 'two\nlines', 'x'.repeat(20_000)], false]);
});

test('What cannot be started says why, and a line that fails fails the command', async () => {
  const ends = await inWindows(`return [
    await run(['no-such-program']),
    await run(['/bin/sh', '-c', 'echo "$@"', 'sh', 'two\\nlines']),
    await run(['/bin/sh', '-c', 'echo "$@"', 'sh', 'x'.repeat(9000)]),
    await run(['/bin/sh', '-c', 'echo "$@"', 'sh', '%PATH%']),
    await run(['/bin/sh', '-c', 'touch "$0"; exec "$@"', 'policy', 'node']),
    await run(['/bin/sh', '-c', 'echo one\\nnode -e "process.exit(3)"']),
  ]`);
  expect(ends).toMatchObject([
    { exitCode: 127, stderr: 'no-such-program: command not found' },
    { exitCode: 126, stderr: expect.stringContaining('several lines') },
    { exitCode: 126, stderr: expect.stringContaining('at most 8100 characters') },
    { exitCode: 126, stderr: expect.stringContaining('between % signs') },
    { exitCode: 126, stderr: expect.stringContaining('--permission edit') },
    { exitCode: 3, stdout: 'one' },
  ]);
});

test('The deadline ends the whole tree while no worker watches', async () => {
  const room = await waitingRoom();
  const control = folder({ 'agent.cmd': batchFor('agent.cjs') });
  const env = { HOLD: room.port, CONTROL: windowsPath(control), RALPH_TASK_TITLE: 'leave a grandchild' };
  const argv = JSON.stringify([windowsPath(join(control, 'agent.cmd'))]);
  const cut = inWindows(
    `await launch(process.cwd(), commandOf(${argv}, { timeoutMs: 15000 })); return fs.readFileSync('cut', 'utf8')`,
    {},
    env,
  );
  await room.holds(2);
  expect(await cut).toBe('timeout');
  await room.holds(0);
});

test("A pid that is another process's by now is a lost call, and nothing is ended", async () => {
  const end = await inWindows(`
    const other = (await import('child_process')).spawn(process.execPath, ['-e', 'setTimeout(() => {}, 1e6)']);
    for (const name of ['supervisor.pid', 'command.pid']) fs.writeFileSync(name, other.pid + '\\n');
    const { cut } = await supervise(process.cwd(), commandOf(['no-such-program']), () => null);
    return [cut, process.kill(other.pid)];`);
  expect(end).toEqual(['lost', true]);
});

test('A lock waits for its holder to be killed, and a record is replaced once its reader lets go', async () => {
  const holder = `const { acquireLock } = await import(process.argv[1]), fs = await import('fs');
    await acquireLock('lock'); const fd = fs.openSync('record'); console.log('held');
    process.stdin.once('data', () => setTimeout(() => fs.closeSync(fd), 300)).resume();`;
  const result = await inWindows(
    `const lockUrl = pathToFileURL(${JSON.stringify(windowsPath(packagePath('dist/host/lock.js')))}).href;
    const other = (await import('child_process')).spawn(process.execPath, ['--input-type=module', '-e', ${JSON.stringify(holder)}, lockUrl]);
    await new Promise((resolve) => other.stdout.once('data', resolve));
    await new Promise((resolve) => other.stdin.write('close', resolve));
    (await host('files')).writePrivate('record', 'new');
    let waits = 0;
    await (await host('lock')).acquireLock('lock', () => (waits++, other.kill()));
    return [waits, fs.readFileSync('record', 'utf8')];`,
    { record: 'old' },
  );
  expect(result).toEqual([1, 'new']);
});
