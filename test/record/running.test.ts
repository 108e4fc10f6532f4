// Saves a home whose loops are in the middle of things, for later versions to finish: `RELEASE=name npm run record`.
import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { signalAll } from '../../src/host/process/table.js';
import { Machine } from '../support/machine.js';
import { CHECK, Project } from '../support/project.js';
import { packHome } from '../support/saved-home.js';
import { until, write } from '../support/scratch.js';

const target = join('test/homes', `${process.env.RELEASE}.json.gz`);
const machine = new Machine({ RALPH_AGENT_OUTPUT: 'claude' });
write(machine.home, { host: 'laptop\n' });

const tasks = ['one', 'two', 'three'];
const done = 'work; tick; bill 0.1';
const holdIf = (test: string) =>
  `if ${test}; then echo $$ >"$CONTROL/held-a"; until [ -e "$CONTROL/released-a" ]; do sleep 0.1; done; fi\n`;
const BOTH = '[ -e one.txt ] && [ -e two.txt ]';
const TWO_OR_MORE = '[ $(ls one.txt two.txt three.txt 2>/dev/null | wc -l) -gt 1 ]';
const SIDE_BY_SIDE = `touch "$CONTROL/$TASK"; until [ -e "$CONTROL/one" ] && [ -e "$CONTROL/two" ]; do sleep 0.1; done; ${done}`;

function withHook(agent: string): Project {
  const project = new Project(machine, { tasks, agent });
  project.write({ '.git/hooks/pre-commit': `#!/bin/sh\n${holdIf(BOTH)}` });
  chmodSync(join(project.dir, '.git/hooks/pre-commit'), 0o755);
  return project;
}

/** Each task changes a test. The check waits once `holds` is true, as it is in one of the extra runs for evidence. */
const withTests = (holds: string): Project =>
  new Project(machine, {
    tasks,
    files: { 'check.sh': `${holdIf(holds)}sh -e tests/a.sh`, 'tests/a.sh': 'true\n' },
    agent: `echo "[ -e $TASK.txt ]" >>tests/a.sh; ${done}`,
  });

test('a home with running loops and a schedule is saved', async () => {
  expect(existsSync(target) && 'Set RELEASE to a new name.').toBe(false);
  const files = { 'check.sh': holdIf(BOTH) + CHECK };
  const projects = {
    'mid-call': new Project(machine, {
      tasks,
      agent: `work; git add -A; git commit -qm $TASK; [ $CALL != 2 ] || hold a; ${done}`,
    }),
    'mid-check': new Project(machine, { tasks, files, agent: done }),
    'mid-commit': withHook(done),
    'mid-merge': new Project(machine, { tasks, files, agent: SIDE_BY_SIDE }),
    'mid-merge-commit': withHook(SIDE_BY_SIDE),
    'mid-proof': withTests('[ ! -e two.txt ] && grep -q two tests/a.sh'),
    'mid-old-tests': withTests('[ -e two.txt ] && ! grep -q two tests/a.sh'),
    'mid-queue': new Project(machine, {
      tasks,
      files: { 'check.sh': `sleep 0.3; ${holdIf(TWO_OR_MORE)}` },
      agent: done,
    }),
    schedule: new Project(machine, { tasks, agent: done }),
  };
  const loops = {};
  for (const [name, project] of Object.entries(projects)) {
    project.write({ 'mine.txt': 'uncommitted\n' });
    if (name === 'schedule') continue;
    const lanes = name.includes('queue') ? 3 : name.includes('merge') ? 2 : 1;
    if (lanes === 2) project.write({ 'PLAN.md': '## A\n\n- [ ] one\n- [ ] two\n\n## B\n\n- [ ] three\n' });
    const { workflowId } = await project.start('build', '--detach', `--parallel=${lanes}`);
    await project.held('a');
    if (lanes === 3) await project.status(({ queue = [] }) => queue.length > 1);
    loops[name] = { workflowId, calls: project.calls().length };
  }
  await projects.schedule.cli(['schedule', 'create', 'nightly', '--at', '04:00', '--timezone', 'UTC']);
  signalAll([(await machine.runtime()).workerPid], 'SIGSTOP');
  const trigger = projects.schedule.cli(['schedule', 'trigger', 'nightly']);
  await until(async () => (await machine.temporal('workflow', 'list')).stdout.includes('ralphLaunch'));
  trigger.kill('SIGKILL');

  // What was running ends under its supervisor, with no worker to see it.
  await machine.cli(['runtime', 'down']);
  for (const project of Object.values(projects)) project.release('a');
  await until(() => machine.processes().length === 0);

  const folders = Object.entries(projects).flatMap(([name, { dir, control }]) => [
    [name, dir],
    [`${name}-control`, control],
  ]);
  const { PATH, HOME, RALPH_TEMPORAL_BIN } = machine.env;
  mkdirSync('test/homes', { recursive: true });
  packHome(target, loops, { home: machine.home, ...Object.fromEntries(folders) }, { PATH, HOME, RALPH_TEMPORAL_BIN });
});
