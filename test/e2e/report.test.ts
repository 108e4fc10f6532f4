import { beforeAll, describe, expect, test } from '@jest/globals';
import type { Report } from '../../src/run/report/collect.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';

const machine = Machine.shared();
const reportOf = (project: Project, ...args: string[]): Promise<Report> => project.json('report', ...args);

test('a run that is going says so, and an ended one with no checks names its unverified work', async () => {
  const files = { 'PLAN.md': '- [ ] one\n- [ ] two\n' };
  const project = new Project(machine, { files, agent: '[ $TASK = one ] || hold a; work; tick' });
  const ending = project.start();
  await project.held('a');
  expect(await reportOf(project)).toMatchObject({ outcome: null, endedAt: null, tasks: { done: 1, total: 2 } });
  project.release('a');
  await ending;
  expect((await reportOf(project)).attention).toContain('No passing checks vouch for "one", "two".');
});

test('--runs lists every run, and --run picks an earlier one', async () => {
  const project = new Project(machine, { tasks: ['one', 'two'], agent: 'work; tick; bill 0.25' });
  const first = await project.start('1', '--agent-output', 'claude');
  const second = await project.start('--resume', '--agent-output', 'claude');
  expect((await project.json('report', '--runs')).runs).toMatchObject([
    { run: first.run, outcome: 'limit', costUsd: 0.25 },
    { run: second.run, outcome: 'complete', costUsd: 0.5, carriedUsd: 0.25, iterations: 2 },
  ]);
  expect((await project.cli(['report', '--runs'])).stdout).toMatch(
    new RegExp(`${first.run} .* limit +1/2 +1 +\\$0.25`),
  );
  expect((await reportOf(project, '--run', first.run)).work).toMatchObject([{ title: 'one', state: 'done' }]);
});

describe('of a run that gave up on a task, with the runtime down', () => {
  const hard = 'Escape <script>alert(1)</script> tags';
  const agent = `if [ "$TASK" = one ]; then work; tick; else echo "attempt $CALL" >broken; echo $CALL >>notes.txt; fi; bill 0.25`;
  const files = { 'PLAN.md': `- [ ] ${hard}\n- [ ] one\n`, 'notes.txt': 'start\n' };
  const project = new Project(machine, { tasks: [], files, agent });
  let report: Report;

  beforeAll(async () => {
    await project.start('--agent-output', 'claude', '--max-attempts', '2');
    await project.cli(['runtime', 'down']);
    report = await reportOf(project);
  });

  test('JSON has the tasks with their attempts, commits, checks and cost', () => {
    const rejected = { verdict: 'rejected', checks: [{ command: 'sh check.sh', passed: false }] };
    expect(report).toMatchObject({
      outcome: 'needs-human',
      iterations: 3,
      costUsd: 0.75,
      attention: [expect.stringMatching(/was set aside: 2 attempts.*Its saved work is on refs/)],
      work: [
        { title: hard, state: 'set aside', costUsd: 0.5, iterations: [rejected, rejected] },
        { title: 'one', state: 'done', costUsd: 0.25, iterations: [{ commit: project.git('rev-parse', 'HEAD') }] },
      ],
      models: [{ calls: 3, costUsd: 0.75 }],
    });
    expect(machine.processes()).toEqual([]);
  });

  test('the terminal gets the ending first, then what needs a person, the tasks and the cost', async () => {
    const { stdout } = await project.cli(['report']);
    expect(stdout).toMatch(
      /^project: needs-human\n1 checked\. 1 of 2 tasks done.*\nWhat remains[^]*Needs your attention[^]*Tasks[^]*Cost by model/,
    );
  });

  test('each recover command brings back that attempt, on top of later commits', () => {
    const [task] = report.work;
    const recovered = [...task!.iterations, task!].map(({ recover }) => {
      project.git(...recover!.split(' ').slice(1));
      const texts = ['broken', 'notes.txt', 'one.txt'].map((path) => project.read(path));
      project.git('reset', '--hard');
      return texts;
    });
    expect(recovered).toEqual([
      ['attempt 1\n', 'start\n1\n', 'one\n'],
      ['attempt 2\n', 'start\n1\n2\n', 'one\n'],
      ['attempt 2\n', 'start\n1\n2\n', 'one\n'],
    ]);
  });

  test('a title stays text in Markdown and in the page, which goes to a file or to stdout', async () => {
    expect((await project.cli(['report', '--markdown'])).stdout).toContain(String.raw`### Escape \<script\>`);
    await project.cli(['report', '--html', 'report.html']);
    const { stdout } = await project.cli(['report', '--html']);
    expect(project.read('report.html')?.trim()).toBe(stdout);
    expect(stdout).toContain('Escape &#60;script&#62;alert(1)');
    expect(stdout).not.toContain('<script');
  });

  test.each([
    [['--json', '--markdown'], 2, /--markdown cannot go with --json/],
    [['--runs', '--html'], 2, /--runs cannot go with --html/],
    [['--html', 'missing/report.html'], 1, /Cannot write .*missing\/report\.html/],
    [['--html', 'notes.txt'], 1, /it exists and is no \.html file/],
    [['shop-123456@build-box'], 1, /on the machine build-box/],
  ])('report %j exits %i and says why', async (args, exitCode, message) => {
    expect(await project.cli(['report', ...args])).toMatchObject({ exitCode, stderr: expect.stringMatching(message) });
    expect(project.read('notes.txt')).toBe('start\n');
  });
});
