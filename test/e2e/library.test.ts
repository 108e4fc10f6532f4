// The library, imported by its package name into a program that must end without process.exit.
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { execa } from 'execa';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { scratch } from '../support/scratch.js';

const machine = Machine.shared();
const tasks = ['one', 'two'];

/** Runs `body` with `dir` naming the project, and gives what it passed to `show`. */
async function program(project: Project, body: string) {
  const cwd = scratch({
    'main.mjs': `import { startLoop, openLoop, openService, EXIT_CODES, Outdated, RalphError, UsageError } from 'ralph-client';
      const dir = ${JSON.stringify(project.dir)};
      const show = (value) => console.log(JSON.stringify(value));
      ${body}`,
  });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(fileURLToPath(new URL('../..', import.meta.url)), join(cwd, 'node_modules/ralph-client'));
  const env = { ...machine.env, ...project.env };
  const { stdout, stderr } = await execa(process.execPath, ['main.mjs'], {
    cwd,
    env,
    extendEnv: false,
  });
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

test('a program starts a loop with its own settings and watches it to the end', async () => {
  const project = new Project(machine, { tasks });
  const shown = await program(
    project,
    `const progress = [];
    const loop = await startLoop({ dir, settings: { 'max-iterations': 1 }, onProgress: (line) => progress.push(line) });
    let last;
    for await (const { status } of loop.watch()) last = status;
    await loop.close();
    show({ ...last, progress, exitCode: EXIT_CODES[last.outcome] });`,
  );
  expect(shown).toMatchObject({ state: 'ended', outcome: 'limit', exitCode: 3, tasks: { done: 1 } });
  expect(shown.progress).toContainEqual(expect.stringContaining('sh check.sh'));
  expect(project.commits()).toEqual(['one']);
});

test('one program leaves a loop running, and another opens it by name and stops it', async () => {
  const project = new Project(machine, { tasks, agent: 'echo thinking; hold a' });
  const { name, actions } = await program(
    project,
    `const loop = await startLoop({ dir });
    for await (const { live } of loop.watch()) {
      if (!live[0]?.actions.length) continue;
      show({ name: loop.name, actions: live[0].actions });
      break;
    }
    await loop.close();`,
  );
  expect(actions).toEqual(['thinking']);
  const ended = await program(
    project,
    `const loop = await openLoop({ name: '${name}' });
    const wasRunning = await loop.isRunning();
    await loop.stop({ now: true });
    show({ wasRunning, ...(await loop.result()) });
    await loop.close();`,
  );
  expect(ended).toMatchObject({ wasRunning: true, workflowId: name, outcome: 'stopped' });
  expect(machine.processes(/RALPH_CALL=/)).toEqual([]);
});

test('mistakes are thrown as the exported errors, and leave no connection open', async () => {
  const project = new Project(machine, { tasks });
  const shown = await program(
    project,
    `const usage = await startLoop({ dir, settings: { 'max-iterations': 'ten' } }).catch((error) => error);
    const missing = await openLoop({ name: 'nowhere' }).catch((error) => error);
    show([usage instanceof UsageError && usage.message, missing instanceof RalphError && missing.message]);`,
  );
  expect(shown).toEqual([expect.stringContaining('got "ten"'), expect.stringContaining('"nowhere"')]);
  expect(project.calls()).toEqual([]);
});

test('the service reads the inbox and a diff, and a decision that is sent again is outdated', async () => {
  const project = new Project(machine, { tasks: ['T1: one'] });
  const shown = await program(
    project,
    `const loop = await startLoop({ dir });
    await loop.result().finally(() => loop.close());
    const service = openService({ dir });
    const [{ task, version }] = (await service.inbox({ loop: loop.name })).items;
    const { changes } = await service.diff({ id: task.id });
    const { reopened } = await service.undo({ task: task.id, version });
    const again = await service.undo({ task: task.id, version }).catch((error) => error);
    const events = [];
    for await (const batch of service.log()) events.push(...batch.events);
    await service.close();
    show([changes[0].subject, reopened, again instanceof Outdated, events.at(-1).verdict]);`,
  );
  expect(shown).toEqual(['T1: one', true, true, 'done']);
});
