// What a power cut, a full disk or an upgrade does to the runtime's own files.
import { cpSync, readFileSync, renameSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execa, execaSync } from 'execa';
import { readText } from '../../src/host/files.js';
import { packagePath } from '../../src/host/install.js';
import { signalAll } from '../../src/host/process/table.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { atEnd, scratch, until, write } from '../support/scratch.js';

const cutPower = (machine: Machine) =>
  until(() => (signalAll(machine.processes(), 'SIGKILL'), machine.processes().length === 0));
const doctor = async (project: Project) => (await project.cli(['doctor'])).stdout;

test('a cut-off database is moved, emptied host and key files are made again, and the work goes on', async () => {
  const machine = new Machine();
  const project = new Project(machine, { tasks: ['one'], agent: '[ $CALL != 1 ] || { work; hold a; }; tick' });
  const { workflowId } = await project.start('build', '--detach');
  await project.held('a');
  await cutPower(machine);
  const database = join(machine.home, 'runtime/temporal.db');
  rmSync(`${database}-wal`, { force: true });
  truncateSync(database, 20_000);
  write(machine.home, { host: '', key: '\0\0\0\0', [`checkouts/${workflowId}/checkout.json.damaged`]: '' });

  expect(await doctor(project)).toMatch(/problem +runtime +\S+temporal.db is damaged/);
  expect(await project.start('build')).toMatchObject({
    exitCode: 0,
    workflowId,
    stderr: expect.stringMatching(/database is damaged .* moved to \S+temporal.db.damaged-/),
  });
  expect(project.git('show', 'HEAD:one.txt')).toBe('one');
  expect((await machine.json(['runtime', 'key'])).key).toMatch(/^[\da-f]{64}$/);
  expect(await doctor(project)).toMatch(/and moved:\s+\S+checkout.json.damaged\s+\S+temporal.db.damaged-/);
});

test('damage that only the server can see is set aside too', async () => {
  const machine = new Machine();
  await machine.cli(['runtime', 'up']);
  await machine.cli(['runtime', 'down']);
  const database = join(machine.home, 'runtime/temporal.db');
  rmSync(`${database}-wal`, { force: true });
  writeFileSync(database, readFileSync(database).fill(0x55, 4096));
  expect(await machine.cli(['runtime', 'up'])).toMatchObject({
    exitCode: 0,
    stderr: expect.stringMatching(/damaged .(no such table|.*malformed)/),
  });
});

const disk = scratch();
const canMount = !execaSync('mount', ['-t', 'tmpfs', '-o', 'size=16m', 'tmpfs', disk], { reject: false }).failed;
if (canMount) atEnd(() => execaSync('umount', ['-l', disk]));

(canMount ? test : test.skip)(
  'a worker that dies on a full disk comes back with no command typed (needs root)',
  async () => {
    const home = join(disk, 'home');
    const machine = Object.assign(new Machine({ RALPH_HOME: home }), { home });
    const project = new Project(machine, { tasks: ['one'], agent: 'work; hold a; tick' });
    await project.start('build', '--detach');
    await project.held('a');
    const { workerPid } = await machine.runtime();
    await execa('dd', ['if=/dev/zero', `of=${disk}/filler`, 'bs=4096'], { reject: false });
    expect(await doctor(project)).toMatch(/disk of \S+ is full/);
    const before = machine.processes();
    process.kill(workerPid, 'SIGKILL');
    await until(() => machine.processes(/PART=.*worker/).some((pid) => !before.includes(pid)));
    rmSync(join(disk, 'filler'));
    project.release('a');
    await until(() => project.commits().length === 1);
    expect(project.calls()).toHaveLength(1);
  },
);

test('the runtime outlasts a package that is gone for a while', async () => {
  const copy = join(scratch(), 'package');
  for (const name of ['dist', 'assets', 'prompts', 'package.json'])
    cpSync(packagePath(name), join(copy, name), { recursive: true });
  symlinkSync(packagePath('node_modules'), join(copy, 'node_modules'));
  const machine = new Machine();
  const project = new Project(machine, { tasks: ['one'], agent: 'work; hold a; tick' });
  const options = { cwd: project.dir, env: { ...machine.env, ...project.env }, extendEnv: false, reject: false };
  const client = execa('node', [join(copy, 'dist/cli/main.js'), 'start', 'build'], options);
  for await (const line of client.iterable({ from: 'stderr' })) {
    if (line.startsWith('Started')) {
      await project.held('a');
      const { workerPid } = await machine.runtime();
      renameSync(copy, `${copy}.old`);
      process.kill(workerPid, 'SIGKILL');
      await until(() => readText(join(machine.home, 'runtime/worker.log'))?.includes('Cannot find module'));
    } else if (/No worker|did not answer/.test(line) && readText(`${copy}.old/package.json`)) {
      renameSync(`${copy}.old`, copy);
      project.release('a');
    }
  }
  expect([(await client).exitCode, project.calls().length]).toEqual([0, 1]);
});
