// A task that waits for a person has one name, and one command, wherever it is shown.
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { readText } from '../../src/host/files.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { until } from '../support/scratch.js';

const machine = Machine.shared();
const PLAN = '- [ ] T1: one\n- [ ] T2: two (depends on: T1)\n';
const NOTIFY = ['--notify-cmd', 'echo "$RALPH_MESSAGE" >>"$CONTROL/told"'];
const toldIn = (project: Project) => readText(join(project.control, 'told')) ?? '';

describe.each([
  ['strict', 'echo "x = 1  # noqa" >a.py; tick', ['--strict'], /retry T1 --loop \S+ --accept$/, /rejected|held|hold/i],
  [
    'asking',
    'echo "<needs-human>Which?</needs-human>"',
    [],
    /answer --loop \S+ --task T1 TEXT$/,
    /rejected|held|<needs/i,
  ],
  ['failing', 'touch broken; tick', ['--max-attempts', '1'], /retry T1 --loop \S+$/, /held|hold/i],
])('A task that is set aside in the project %s', (name, agent, options, wanted, otherWords) => {
  const project = new Project(machine, { name, agent, tasks: [], files: { 'PLAN.md': PLAN } });
  let [ending, command] = ['', ''];
  beforeAll(async () => {
    const { stdout, stderr } = await project.cli(['start', 'build', ...options, ...NOTIFY]);
    ending = `${stderr}\n${stdout}`;
    [{ command }] = (await project.json('inbox', '--loop', name)).items;
  });

  test("is called that at the run's end, apart from the task that it blocks", () => {
    expect(command).toMatch(wanted);
    expect(ending).toContain('0/2 tasks done, 1 set aside, 1 blocked');
    expect(ending).toContain(`$ ${command}`);
    expect(ending.replace(/refs\/\S+/g, '')).not.toMatch(otherWords);
  });

  test.each([['status'], ['tasks'], ['report'], ['report', '--html']])(
    "is called that, with the inbox's command, by %s",
    async (...args) => {
      const { stdout } = await project.cli(args);
      const text = stdout.replace(/<style>[^]*<\/style>|class="[^"]*"|refs\/\S+/g, '');
      expect(text).toMatch(/set aside/i);
      expect(text).toContain(command);
      expect(text).not.toMatch(otherWords);
    },
  );

  test('keeps its released names in JSON', async () => {
    expect(await project.json('status')).toMatchObject({
      tasks: { total: 2, done: 0, open: 2, blocked: 2 },
      setAside: 1,
      recent: [{ verdict: name === 'asking' ? 'no-change' : 'rejected' }],
    });
  });

  test('has that command in its notifications', async () => {
    await until(() => toldIn(project).includes('ended needs-human'));
    for (const message of toldIn(project).trim().split('\n')) expect(message).toMatch(wanted);
  });
});

test("A command that is offered outside the project's folder names the project", async () => {
  const project = new Project(machine, { name: 'elsewhere', tasks: ['one', 'two'], agent: 'hold $TASK; work; tick' });
  await project.start('build', '--detach');
  await project.held('one');
  await project.cli(['pause']);
  project.release('one');
  await project.status(({ state }) => state === 'paused');

  expect((await project.cli(['status'])).stdout).toContain('`ralph-client resume`');
  expect((await machine.cli(['status', 'elsewhere'])).stdout).toContain('`ralph-client resume elsewhere`');
  await project.cli(['stop', '--now']);
});
