// The disk fills up while the runner writes files or runs a command.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { execaSync } from 'execa';
import { changesBetween } from '../../src/host/git/trees.js';
import { runToEnd } from '../../src/run/exec/command.js';
import { changeFiles } from '../../src/run/git/change-files.js';
import { contextOf } from '../../src/run/store/phase-state.js';
import { openLane } from '../../src/run/workspace/lanes.js';
import { canFillDisk, mountSmallDisk } from '../chaos/disk.js';
import { Machine } from '../support/machine.js';
import { testIf } from '../support/needs.js';
import { Project } from '../support/project.js';
import { scratch, until, write } from '../support/scratch.js';
import { openRun } from '../support/steps.js';

const machine = new Machine();
if (canFillDisk) mountSmallDisk(machine);

const OLD = 'a\nb\nc\nd\n';
const MORE = 'more\n'.repeat(20_000);

testIf(canFillDisk, 'root').each([
  ['as git has it', ''],
  ['that a person has edited', 'mine\n'],
])('a file %s stays whole, and is written once there is room', async (_kind, edit) => {
  const project = new Project(machine, { tasks: ['one', 'two'], files: { app: OLD } });
  const lane = await openLane(contextOf((await openRun(project, { parallel: 2 })).run), 0, 'main');
  project.write({ app: OLD + MORE });
  project.git('commit', '--all', '--message', 'longer');
  write(lane.root, { app: edit + OLD });
  const changes = await changesBetween(lane.git, 'HEAD', 'main');
  const [names, filler] = [readdirSync(lane.root), join(machine.home, 'filler')];
  const state = () => [readFileSync(join(lane.root, 'app'), 'utf8'), readdirSync(lane.root)];

  execaSync('dd', ['if=/dev/zero', `of=${filler}`, 'bs=1M'], { reject: false });
  await expect(changeFiles(lane, changes)).rejects.toThrow(/no space/i);
  rmSync(filler);
  expect(state()).toEqual([edit + OLD, names]);
  expect(await changeFiles(lane, changes)).toEqual([]);
  expect(state()).toEqual([edit + OLD + MORE, names]);
});

testIf(canFillDisk, 'root')(
  'a command that failed on a full disk runs again, though there is room by the time it is seen',
  async () => {
    const [logDir, filler] = [join(machine.home, 'check'), join(machine.home, 'filler')];
    const line = `if mkdir once; then cat /dev/zero >${filler}; exit 1; fi`;
    const result = runToEnd(logDir, { argv: ['/bin/sh', '-c', line], cwd: scratch(), env: machine.env, timeoutMs: 0 });
    await until(() => existsSync(join(logDir, 'disk-was-full')));
    rmSync(filler);
    expect(await result).toMatchObject({ passed: true });
  },
);
