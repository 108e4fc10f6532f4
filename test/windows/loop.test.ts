// The Windows client and worker, end to end.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { until } from '../support/scratch.js';
import { batchFor, CLI, folder, node, startServer, waitingRoom, windowsPath, WindowsProject } from './pc.js';

const HOSTILE = 'say "a & b" | more %PATH% ^ 100% & echo x>injected';
const port = await startServer();
const home = folder();
const machine = { RALPH_HOME: windowsPath(home), TEMPORAL_ADDRESS: `127.0.0.1:${port}` };

async function startWorker() {
  const started = node([CLI, 'worker'], home, machine);
  await until(() => /Serving|rror/.test(started.said()));
  expect(started.said()).toContain('Serving');
  return { kill: started.kill };
}
let worker: Awaited<ReturnType<typeof startWorker>>;
beforeAll(async () => void (worker = await startWorker()));

test('interview, plan and three tasks, with a rejected attempt and a title that stays text', async () => {
  const titles = ['one', 'wrong at first', HOSTILE];
  const project = new WindowsProject({ ...machine, TITLES: JSON.stringify(titles) });
  expect(await project.json('start', 'all', 'a book list', '--detach')).toMatchObject({ exitCode: 0 });
  await until(async () => (await project.json('status')).question);
  await project.cli('answer', 'Go ahead');
  for (const phase of ['specs', 'build']) {
    await until(() => project.json('status').then((status) => status.approval && status.phase === phase));
    expect(await project.json('approve')).toMatchObject({ exitCode: 0 });
  }
  const ending = await project.json('watch');
  expect(ending).toMatchObject({ exitCode: 0, outcome: 'complete', tasks: { done: 3 } });
  expect(ending.recent.map(({ verdict }: { verdict: string }) => verdict)).toEqual([
    'done',
    'rejected',
    'done',
    'done',
  ]);

  const builds = project.calls().filter(({ phase }) => phase === 'build');
  expect(builds.map(({ task }) => task)).toEqual(['one', 'wrong at first', 'wrong at first', HOSTILE]);
  expect(builds[3].prompt).toContain(HOSTILE);
  expect(project.read('IMPLEMENTATION_PLAN.md')).toBe(titles.map((title) => `- [x] ${title}\r\n`).join(''));
  expect([project.read('specs/00-books.md')?.trim(), project.read('injected')]).toEqual(['# Books', null]);
  expect((await project.cli('report')).stdout).toContain('complete');
});

test('a worker is killed in mid-call, and the next one repeats no call', async () => {
  const room = await waitingRoom();
  const project = new WindowsProject({ ...machine, HOLD: room.port }, ['one', 'two']);
  const ending = project.json('start', 'build');
  await room.holds(1);
  await worker.kill();
  worker = await startWorker();
  await room.holds(1);
  room.release();
  expect(await ending).toMatchObject({ exitCode: 0, iterations: 2 });
  expect(project.calls().map(({ task }) => task)).toEqual(['one', 'two']);
});

test('stop --now ends the agent and its detached grandchild, from a folder spelt in another case', async () => {
  const room = await waitingRoom();
  const project = new WindowsProject({ ...machine, HOLD: room.port }, ['leave a grandchild']);
  const ending = project.json('start', 'build');
  await room.holds(2);
  const stop = `process.chdir(process.cwd().toLowerCase()); process.argv.push('', 'stop', '--now'); import(require('url').pathToFileURL(${JSON.stringify(CLI)}))`;
  expect(await node(['-e', stop], project.dir, project.env)).toMatchObject({ exitCode: 0 });
  expect(await ending).toMatchObject({ exitCode: 6, outcome: 'stopped' });
  await room.holds(0);
});

test('--sandbox is refused, and runtime install writes a Startup script that uninstall removes', async () => {
  const appData = folder();
  const project = new WindowsProject({ RALPH_HOME: windowsPath(folder()) }, ['one']);
  expect((await project.cli('start', 'build', '--sandbox')).stderr).toContain('--sandbox works only on Linux');
  // Wine sets these two anew in each process that a Linux one starts.
  const cli = (...args: string[]) => {
    const paths = JSON.stringify({ APPDATA: windowsPath(appData), LOCALAPPDATA: windowsPath(appData) });
    const script = `Object.assign(process.env, ${paths}); import(require('url').pathToFileURL(process.argv[1]))`;
    return node(['-e', script, CLI, ...args], project.dir, project.env);
  };
  const startup = join(appData, 'Microsoft/Windows/Start Menu/Programs/Startup');
  await cli('runtime', 'install');
  expect(readdirSync(startup)).toEqual([expect.stringMatching(/^ralph-client-\w+\.cmd$/)]);
  await cli('runtime', 'uninstall');
  expect(readdirSync(startup)).toEqual([]);
});

test('the keeper brings a killed worker back, and runtime down ends both parts', async () => {
  const server = join(folder({ 'temporal.cmd': batchFor('server.cjs', port) }), 'temporal.cmd');
  const room = await waitingRoom();
  const env = { RALPH_HOME: windowsPath(folder()), RALPH_TEMPORAL_BIN: windowsPath(server), HOLD: room.port };
  const project = new WindowsProject(env, ['one']);
  try {
    expect(await project.json('start', 'build', '--detach')).toMatchObject({ exitCode: 0 });
    await room.holds(1);
    const { workerPid } = await project.json('runtime', 'status');
    await node(['-e', `process.kill(${workerPid})`], project.dir);
    room.release();
    await until(() => project.read('progress.txt'));
    expect([(await project.json('watch')).outcome, project.calls().length]).toEqual(['complete', 1]);
  } finally {
    expect(await project.json('runtime', 'down')).toMatchObject({ serverPid: null, workerPid: null });
  }
});
