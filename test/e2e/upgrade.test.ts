// Loops that an earlier release left running finish under this one.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { readHome, unpackHome } from '../support/saved-home.js';
import { until } from '../support/scratch.js';

test.each(readdirSync('test/homes'))('the loops and the schedule of %s finish with no call repeated', async (name) => {
  const machine = new Machine();
  const saved = readHome(join('test/homes', name));
  const projects = Object.fromEntries(
    [...Object.keys(saved.loops), 'schedule'].map((each) => [each, new Project(machine, { git: false })]),
  );
  const folders = Object.entries(projects).flatMap(([each, { dir, control }]) => [
    [each, dir],
    [`${each}-control`, control],
  ]);
  for (const [, dir] of folders) rmSync(dir, { recursive: true });
  unpackHome(saved, { ...machine.env, home: machine.home, ...Object.fromEntries(folders) });
  await machine.cli(['runtime', 'up']);

  for (const [each, { workflowId }] of Object.entries(saved.loops)) {
    const status = await machine.json(['watch', workflowId]);
    expect({ each, ...status }).toMatchObject({ each, outcome: 'complete', iterations: 3, costUsd: 0.3 });
    expect(status.warnings.filter((warning) => !warning.includes('back out'))).toEqual([]);
  }
  await until(async () => (await projects.schedule.cli(['report', '--json'])).stdout.includes('"complete"'));
  // The schedule keeps the default permission that it was made under.
  const records = readdirSync(machine.home, { recursive: true, encoding: 'utf8' }).filter((path) =>
    /\/run\.json$/.test(path),
  );
  const permissions = records.map(
    (path) => JSON.parse(readFileSync(join(machine.home, path), 'utf8')).data.resolved.settings.permission,
  );
  expect(permissions).toEqual(Object.keys(projects).map(() => (name.startsWith('0.1.0') ? 'edit' : 'develop')));
  for (const [each, project] of Object.entries(projects)) {
    const tasks = project.calls().map(({ task }) => task);
    expect([each, tasks.sort()]).toEqual([each, ['one', 'three', 'two']]);
    expect(project.git('show', 'HEAD:one.txt', 'HEAD:two.txt', 'HEAD:three.txt')).toBe('one\ntwo\nthree');
    expect(project.read('progress.txt')!.match(/\[ralph\]/g)).toHaveLength(3);
    expect(project.git('status', '--porcelain')).toBe('?? mine.txt');
  }
});
