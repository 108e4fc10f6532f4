// Which Temporal server a home gets, how it is installed and removed, and the floors of Node and git.
import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { atEnd, write } from '../support/scratch.js';

const CACHE = process.platform === 'linux' ? '.cache' : 'Library/Caches';
const REAL = `exec '${process.env.RALPH_TEMPORAL_BIN}' "$@"`;
const claiming = (version: string) =>
  `[ "$1" != --version ] || exec echo 'temporal version 0.0.0-DEV (Server ${version}.2, UI 2.0)'\n${REAL}`;
const pinnedIn = ({ env }: Machine) => join(env.HOME!, CACHE, 'ralph-client/temporal-1.7.0');

async function machineWith({ pinned = false, onPath = '', madeBy = '', tables = '' }) {
  const machine = new Machine({ RALPH_TEMPORAL_BIN: '' });
  if (pinned) chmodSync(join(write('/', { [pinnedIn(machine)]: `#!/bin/sh\n${REAL}\n` }), pinnedIn(machine)), 0o755);
  if (onPath) await machine.standIn('temporal', claiming(onPath));
  if (madeBy || tables) write(machine.home, { 'runtime/temporal.db': `SQLite format 3\0${'\0'.repeat(100)}${tables}` });
  const record = { version: 1, data: { path: '/moved/temporal', version: madeBy } };
  if (madeBy) write(machine.home, { 'runtime/server.json': JSON.stringify(record) });
  return machine;
}

test.concurrent.each([
  ['a new home takes the pinned server', { pinned: true, onPath: '1.40' }, /temporal-1.7.0, server 1.31/],
  ['a new home installs it rather than use another', { onPath: '1.40' }, /not installed yet/],
  ['the same server on PATH saves the install', { onPath: '1.31' }, /bin\/temporal, server 1.31/],
  [
    'a home keeps the server that made it',
    { pinned: true, onPath: '1.28', madeBy: '1.28' },
    /bin\/temporal, server 1.28/,
  ],
  [
    'so does a home with no record of it',
    { pinned: true, onPath: '1.28', tables: 'namespaces' },
    /bin\/temporal, server 1.28/,
  ],
  [
    'an upgraded server is refused',
    { pinned: true, onPath: '1.31', madeBy: '1.28' },
    /made by Temporal server 1.28.*RALPH_TEMPORAL_BIN/,
  ],
  ['also where only the tables tell', { pinned: true, tables: 'namespaces' }, /older than 1.29.*move that file/],
])('%s', async (_, setUp, wanted) => {
  const { findings } = await (await machineWith(setUp)).json(['doctor']);
  const { text, remedy } = findings.find(({ topic }: { topic: string }) => topic === 'server');
  expect(`${text} ${remedy}`).toMatch(wanted);
});

test('a failed conda is followed by the download, through the proxy, and that by the server on PATH', async () => {
  const tunnels: string[] = [];
  const proxy = createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url!);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => proxy.close());
  const machine = await machineWith({ onPath: '1.30' });
  await machine.standIn('micromamba', 'echo "no such channel" >&2; exit 1');
  const env = { HTTPS_PROXY: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` };
  const { exitCode, stderr } = await machine.cli(['runtime', 'up'], { env });
  expect(stderr).toMatch(/no such channel.*temporal\.download.*tried again.*403.*Using .*temporal instead/s);
  expect([exitCode, tunnels.length]).toEqual([0, 4]);

  await machine.cli(['runtime', 'down']);
  await machine.standIn('temporal', claiming('1.32'));
  expect(await machine.cli(['runtime', 'up'], { env })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/made by Temporal server 1.30, and .* holds server 1.32/),
  });
});

test('runtime uninstall waits for no loop to run, then leaves only the home', async () => {
  const machine = await machineWith({ pinned: true });
  const project = new Project(machine, { tasks: ['one'], agent: 'work; hold a; tick' });
  const ending = project.start('build');
  await project.held('a');
  expect((await machine.cli(['runtime', 'uninstall'])).stderr).toContain('ralph-client stop --now project-');
  project.release('a');
  const { workflowId } = await ending;
  expect(await machine.json(['runtime', 'uninstall'])).toEqual({ removed: [pinnedIn(machine)], kept: machine.home });
  expect([machine.processes(), existsSync(pinnedIn(machine)), project.ledger(workflowId).length]).toEqual([
    [],
    false,
    1,
  ]);
});

test('an old git and an old Node are refused by name, and a misspelt variable is named', async () => {
  const project = new Project(new Machine(), { tasks: ['one'], env: { RALPH_MAX_COSTS: '5' } });
  await project.machine.standIn('git', 'echo git version 2.30.2');
  expect((await project.start('build')).stderr).toMatch(/RALPH_MAX_COSTS.*\n.*git 2.30.2 .* Install git 2.31 or later/);
  const older = `--import=data:text/javascript,Object.defineProperty(process.versions,'node',{value:'20.4.0'})`;
  const { stderr } = await project.cli(['status'], { env: { NODE_OPTIONS: older } });
  expect(stderr).toContain('Node 20.4.0 is too old. Install Node 20.5 or later.');
});
