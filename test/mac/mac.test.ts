// Run by `npm run test:mac`, beside the demo, the supervisor's and the locks' tests and a short chaos run.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import { callIn } from '../../src/host/process/call-folder.js';
import { macHost } from '../../src/host/process/mac.js';
import { Machine } from '../support/machine.js';
import { commandLineOf } from '../support/processes.js';
import { Project } from '../support/project.js';
import { scratch, until } from '../support/scratch.js';

const TOOLS = process.env.RALPH_MAC_TOOLS!;
const machine = new Machine();
const isHeldAwake = () => machine.processes().some((pid) => commandLineOf(pid).includes('caffeinate -i'));

test("The stand-in hides a shell's environment and prints local times, as Apple's ps does", () => {
  const ps = (columns: string, env = {}) =>
    execaSync('/bin/sh', ['-c', `"$0" -wwE -o ${columns}= -p $$; :`, join(TOOLS, 'ps')], { env }).stdout;
  expect(ps('command', { HIDDEN: 'yes' })).toMatch(/^\/bin\/sh -c (?!.*HIDDEN)/);
  expect(ps('lstart', { LC_ALL: 'fr_FR.UTF-8' })).toMatch(/^[a-z]+ \d+ [a-z]+ /);
});

test('One sweep runs ps once, and asks for no environment', () => {
  const tools = scratch({ ps: `#!/bin/sh\necho "$*" >>"$0.calls"\nexec ${TOOLS}/ps "$@"\n` });
  execaSync('chmod', ['+x', join(tools, 'ps')]);
  symlinkSync(join(TOOLS, 'lsof'), join(tools, 'lsof'));
  const dir = scratch({ 'supervisor.pid': `${process.pid}\n`, 'command.pid': `${process.ppid}\n` });
  expect(macHost(tools).treeOf(dir, callIn(dir))()).toEqual([]);
  expect(readFileSync(join(tools, 'ps.calls'), 'utf8')).toMatch(/^-axww( -o \w+=)+\n$/);
});

test('A call is adopted after the worker is killed, and the Mac is awake only while the loop works', async () => {
  const project = new Project(machine, { tasks: ['one', 'two'], agent: 'work; hold a; tick' });
  await project.start('build', '--detach');
  await project.held('a');
  await until(isHeldAwake);
  process.kill((await machine.runtime()).workerPid, 'SIGKILL');
  project.release('a');
  expect(await project.json('watch')).toMatchObject({ outcome: 'complete', iterations: 2 });
  expect(project.calls()).toHaveLength(2);
  await until(() => !isHeldAwake());
});

test('stop --now ends a grandchild in its own session, and runtime down ends the rest', async () => {
  const stray = `in_new_session sh -c 'trap "" INT TERM HUP; echo $$ >"$CONTROL/held-stray"; exec sleep 300' >/dev/null 2>&1 &`;
  const project = new Project(machine, { tasks: ['one'], agent: `${stray}\nwork; hold a` });
  const ending = project.start('build');
  await Promise.all([project.held('a'), project.held('stray')]);
  await project.cli(['stop', '--now']);
  expect(await ending).toMatchObject({ exitCode: 6 });
  expect(machine.processes(/RALPH_CALL=/)).toEqual([]);
  await project.cli(['runtime', 'down']);
  await until(() => machine.processes().length === 0);
});
