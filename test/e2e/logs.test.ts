import { appendFileSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { CLI, Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { until } from '../support/scratch.js';
import { inTerminal } from '../support/terminal.js';

const machine = Machine.shared();
const RECORDING = fileURLToPath(new URL('../agents/fixtures/claude/success.jsonl', import.meta.url));

function following(project: Project, ...args: string[]) {
  const child = project.cli(['logs', '-f', ...args]);
  let text = '';
  child.stdout.on('data', (chunk) => (text += chunk));
  return { ended: child, shows: (wanted: string) => until(() => text.includes(wanted)) };
}

test("an agent's events read as actions, with the review after them", async () => {
  const agent = `if [ $RALPH_ROLE = review ]; then bill 0.01 "Looks right."; else cat ${RECORDING}; echo '{"torn'; work; tick; fi`;
  const project = new Project(machine, { tasks: ['one'], agent });
  await project.start('--agent-output', 'claude', '--review');
  const { stdout } = await project.cli(['logs']);
  expect(stdout).toMatch(/^#1 one\n[^]*#1 {3}> Write .*hello\.txt\n[^]*#1 {3}review: Looks right\.\n[^]*#1 done: /);
  expect(stdout).not.toContain('"type"');
  expect(stdout).toContain('#1   {"torn');
  expect((await project.cli(['logs', '--raw'])).stdout).toContain(readFileSync(RECORDING, 'utf8'));
});

test('-f follows lanes side by side and says each line once; with --iteration it ends with that one', async () => {
  const agent = 'echo "begin $TASK"; hold $TASK; printf "end $TASK"; work; tick';
  const project = new Project(machine, { tasks: ['one', 'two'], agent });
  await project.cli(['start', '--detach', '--parallel', '2']);
  const all = following(project);
  const first = following(project, '--iteration', '1');
  await Promise.all([all.shows('#1   begin one'), all.shows('#2   begin two')]);
  // Either lane may begin first. Only a follower that finds both there is sure to take #1 before #2.
  const [raw, json] = [following(project, '--raw'), following(project, '--json')];
  await Promise.all([raw.shows('begin one'), json.shows('begin two')]);
  project.release('one');
  expect((await first.ended).stdout).toMatch(/^#1 one\n#1 {3}begin one\n#1 {3}end one\n.*passed.*\n#1 done: .*$/);
  project.release('two');

  const sorted = ({ stdout }: { stdout: string }): string[] => stdout.split('\n').sort();
  expect(sorted(await all.ended)).toEqual(sorted(await project.cli(['logs'])));
  expect((await raw.ended).stdout).toBe('begin one\nend one\nbegin two\nend two');
  const events = (await json.ended).stdout.split('\n').map((line) => JSON.parse(line));
  expect(events.filter(({ type }) => type === 'verdict').map(({ iteration }) => iteration)).toEqual([1, 2]);
});

test('-f --raw stays with the call that it finds first, and then shows one with a lower number', async () => {
  const agent = 'echo "begin $TASK"; hold $TASK; echo "end $TASK"; work; tick';
  const project = new Project(machine, { tasks: ['one', 'two'], agent });
  await project.cli(['start', '--detach', '--parallel', '2']);
  await Promise.all([project.held('one'), project.held('two')]);
  const { workflowId: loop, run } = await project.status();
  const assignment = join(machine.home, 'checkouts', loop, 'runs', run, 'calls/build-0001/assignment.json');
  renameSync(assignment, `${assignment}.late`);
  const raw = following(project, '--raw');
  await raw.shows('begin two');
  renameSync(`${assignment}.late`, assignment);
  for (const task of ['one', 'two']) project.release(task);
  expect((await raw.ended).stdout).toBe('begin two\nend two\nbegin one\nend one');
});

describe('with the runtime down', () => {
  const agent = String.raw`printf 'try %s \033[2J%s \377\n' $CALL "$MY_TOKEN"; echo careful >&2
    if [ $CALL = 1 ]; then touch broken; else rm -f broken; fi; work; tick`;
  const project = new Project(machine, { tasks: ['one', 'two'], agent, env: { MY_TOKEN: 'hunter2-hunter2' } });
  let earlier: { run: string; workflowId: string };

  beforeAll(async () => {
    earlier = await project.start('2');
    await project.start();
    await project.cli(['runtime', 'down']);
  });

  test('it shows what was said, why a check failed and the verdict, without secrets or escape codes', async () => {
    const { stdout } = await project.cli(['logs', '--run', earlier.run, '--iteration', '1']);
    expect(stdout.split('\n')).toEqual([
      '#1 one',
      '#1   try 1 *** \ufffd',
      '#1   stderr: careful',
      '#1   check failed: sh check.sh',
      '#1     FAIL: expected 4, got 5',
      expect.stringMatching(/^#1 rejected: /),
    ]);
    expect(machine.processes()).toEqual([]);
  });

  test('--json is one object, of the newest run, from anywhere by name', async () => {
    const { run, events } = await machine.json(['logs', earlier.workflowId]);
    expect(run).not.toBe(earlier.run);
    expect(events).toMatchObject([
      { type: 'start', text: 'two', iteration: 1, phase: 'build' },
      { type: 'text', role: 'work' },
      { type: 'stderr', text: 'careful' },
      { type: 'check', passed: true },
      { type: 'verdict', verdict: 'done', commit: project.git('rev-parse', 'HEAD') },
    ]);
  });

  test('--raw keeps every byte for a pipe, and drops escape codes for a terminal', async () => {
    const piped = await project.cli(['logs', '--raw'], { encoding: 'latin1' });
    expect(piped).toMatchObject({ stdout: 'try 3 \x1b[2Jhunter2-hunter2 \xff', stderr: 'careful' });
    const terminal = inTerminal(project, '$RALPH logs --raw');
    expect(await terminal.exitCode()).toBe(0);
    expect(terminal.output()).toContain('try 3 hunter2');
  });

  test.each([
    [['--iteration', 'two'], 2, /whole number from 1, got "two"/],
    [['--iteration', '9'], 1, /no iteration 9\. Its last is 1\./],
    [['-f', '--iteration', '9'], 1, /no iteration 9/],
    [['--raw', '--json'], 2, /cannot go with/],
    [['--run', 'nope'], 1, /no run "nope".*report --runs/],
    [['--run', '2'], 2, /could be any of/],
    [['shop-123456@build-box'], 1, /on the machine build-box\. To reach it from here/],
    [['shop'], 1, /No loop called "shop" has run on this machine/],
  ])('logs %j exits %i and says why', async (args, exitCode, message) => {
    expect(await project.cli(['logs', ...args])).toMatchObject({
      exitCode,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });

  test('a folder with no loop is told so', async () => {
    expect(await machine.cli(['logs'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('No loop has run'),
    });
  });

  test('output far larger than its heap passes through', async () => {
    const path = join(machine.home, 'checkouts', earlier.workflowId, 'runs', earlier.run, 'calls/build-0002/stdout');
    for (let megabytes = 0; megabytes < 96; megabytes++) appendFileSync(path, `${'x'.repeat(1023)}\n`.repeat(1024));
    const command = `node --max-old-space-size=48 ${CLI} logs --run ${earlier.run} | grep -c xxxx`;
    const { stdout } = await execa('sh', ['-c', command], { cwd: project.dir, env: machine.env, extendEnv: false });
    expect(Number(stdout)).toBe(96 * 1024);
  });
});
