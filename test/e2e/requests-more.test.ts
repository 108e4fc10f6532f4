// Plans as requests, their limits, and the ways to hold one back.
import { basename, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { readText } from '../../src/host/files.js';
import { Machine } from '../support/machine.js';
import { planOf, Project, type ProjectOptions } from '../support/project.js';
import { itemOf, reaches, requestOf, withService } from '../support/requests.js';
import { scratch, until } from '../support/scratch.js';

const machine = new Machine();
const projectWith = (options: ProjectOptions): Project => new Project(machine, { tasks: ['not this'], ...options });
const add = async (project: Project, input: object): Promise<string> =>
  (await withService(project, (service) => service.add(input))).name;
const BILLED = { RALPH_AGENT_OUTPUT: 'claude' };

test('a large request is planned first, also when the planner has to ask, and its plan is never committed', async () => {
  const agent = `if [ $RALPH_PHASE = build ]; then work; tick
    elif grep -q 'The answer: Two' "$PROMPT"; then printf -- '- [ ] left\\n  - Verify: \`test -e left.txt\`\\n- [ ] right\\n' >"$RALPH_TASK_FILE"
    else echo '<needs-human>How many?</needs-human>'; fi`;
  const project = projectWith({ agent });
  const name = await add(project, { text: `Make the halves\n\n${'In detail. '.repeat(300)}` });
  expect(await reaches(project, name, 'question')).toMatchObject({ question: 'How many?' });
  await project.json('answer', name, 'Two');
  expect(await reaches(project, name, 'ready')).toMatchObject({ evidence: { proven: 1, checked: 1 } });
  expect(project.calls().map(({ phase }) => phase)).toEqual(['plan', 'plan', 'plan', 'build', 'build']);
  expect(project.git('diff', '--name-only', `main...ralph/${name}`)).toBe('left.txt\nright.txt');
});

test('a plan in the project lands with its ticks, committed or not, and one from outside stays out', async () => {
  const stories = { userStories: [{ id: 'US-1', title: 'story', passes: false }] };
  const agent = `work; case $RALPH_TASK_FILE in *.json) edit s/false/true/ "$RALPH_TASK_FILE" ;; *) tick ;; esac`;
  const project = projectWith({ agent, files: { 'plans/kept.md': planOf('first', 'second') } });
  project.write({ 'plans/new.md': planOf('third') });
  const outside = `${scratch({ 'prd.json': `\uFEFF${JSON.stringify(stories)}` })}/prd.json`;
  const names = [];
  for (const file of ['plans/kept.md', 'plans/new.md', outside]) names.push(await add(project, { file }));
  expect(names).toEqual(['plans-kept', 'plans-new', 'request-prd']);
  for (const name of names) {
    await reaches(project, name, 'ready');
    expect(await project.json('land', name)).toMatchObject({ landed: true });
  }
  expect([project.read('plans/kept.md'), project.read('plans/new.md')].join()).not.toContain('[ ]');
  expect(project.git('status', '--porcelain')).toBe('');
  expect(project.git('diff', '--name-only', project.git('rev-list', '--max-parents=0', 'HEAD')).split('\n')).toEqual([
    'first.txt',
    'plans/kept.md',
    'plans/new.md',
    'second.txt',
    'story.txt',
    'third.txt',
  ]);
});

test("a cap counts all of a request's runs, and the checkout's total counts its requests", async () => {
  const project = projectWith({
    agent: 'work; tick; bill 1',
    env: BILLED,
    files: { 'capped/plan.md': planOf('a', 'b', 'c') },
  });
  const name = await add(project, { file: 'capped/plan.md', settings: { 'max-cost': 1 } });
  expect(await reaches(project, name, 'unfinished')).toMatchObject({ outcome: 'limit', costUsd: 1 });
  await project.json('answer', name, 'Go on.');
  expect(await reaches(project, name, 'unfinished')).toMatchObject({ outcome: 'limit', costUsd: 1 });
  expect((await itemOf(project, name))?.command).toBe(`ralph-client retry ${name} --max-cost 2`);
  await project.json('retry', name, '--max-cost', '9');
  expect(await reaches(project, name, 'ready')).toMatchObject({ costUsd: 3, iterations: 3, evidence: { checked: 3 } });
  expect(await project.start('build', '--max-total-cost', '3')).toMatchObject({ outcome: 'limit', iterations: 0 });
  expect(project.calls()).toHaveLength(3);
});

test('a request waits for its time, can be taken out of the queue, steered and started now', async () => {
  const project = projectWith({});
  const at = `${(new Date().getUTCHours() + 12) % 24}:00`;
  const added = await project.json('add', 'Night work', '--at', at);
  expect(added).toMatchObject({ state: 'queued', reason: expect.stringContaining('its time') });
  expect(await project.json('status', 'night-work')).toMatchObject({ state: 'waiting', wakeAt: added.startsAt });
  await until(async () =>
    (await project.json('list')).loops.some(({ run, state }) => run === 'requests' && state === 'waiting'),
  );
  expect((await project.json('stop', 'night-work')).message).toContain('out of the queue');
  expect((await project.cli(['watch', 'night-work'])).exitCode).toBe(6);
  await project.json('steer', 'night-work', 'Be quiet.');
  expect(project.calls()).toEqual([]);
  await project.json('retry', 'night-work');
  await reaches(project, 'night-work', 'ready');
  expect(project.calls()[0]!.prompt).toContain('Be quiet.');
  project.git('merge', '--squash', 'ralph/night-work');
  project.git('commit', '--message', 'By hand');
  expect([(await requestOf(project, 'night-work')).state, await itemOf(project, 'night-work')]).toEqual([
    'landed',
    undefined,
  ]);
});

test('dropping ends the agent, keeps the work on a ref, and waits for what builds on it', async () => {
  const agent = 'case $TASK in slow) hold slow ;; esac; work; tick';
  const project = projectWith({ agent, files: { 'doomed/plan.md': planOf('quick', 'slow') } });
  const name = await add(project, { file: 'doomed/plan.md' });
  const later = await add(project, { text: 'Never begun', after: name });
  const pid = await project.held('slow');
  expect((await project.cli(['land', name])).stderr).toContain('is running');
  expect((await project.cli(['drop', name])).stderr).toContain(`Drop what builds on ${name} first: ${later}.`);
  await project.json('drop', later);
  await project.json('drop', name);
  await until(() => project.git('branch', '--list', 'ralph/*') === '');
  expect(machine.processes()).not.toContain(pid);
  const ref = project.refs().find((each) => basename(each) === 'dropped')!;
  expect(project.git('show', `${ref}:quick.txt`)).toBe('quick');
  expect((await project.cli(['retry', name])).stderr).toContain('was dropped');
  expect([project.calls().length, await itemOf(project, name)]).toEqual([2, undefined]);
  expect((await project.cli(['clean'])).stdout).toContain(`${name}, which has been dropped: Removed 1 run`);
  expect(project.refs()).toEqual([]);
});

test("a loop's own agent cannot add work, even with its variables cleared", async () => {
  const cli = `node ${new URL('../../dist/cli/main.js', import.meta.url).pathname}`;
  const agent = `env -u RALPH_CALL ${cli} add 'More work' 2>"$CONTROL/said"; cp "$CONTROL/said" said.txt; tick`;
  const project = projectWith({ agent });
  expect(await project.run('build')).toMatchObject({ outcome: 'complete' });
  expect(project.read('said.txt')).toContain("a loop's own agent cannot add work");
});

test('a request sends word of its question, and of its end after the answer', async () => {
  const agent = `if grep -q Green "$PROMPT"; then work; tick; else echo '<needs-human>Which?</needs-human>'; fi`;
  const project = projectWith({ agent });
  const sent = () => readText(join(project.control, 'sent')) ?? '';
  await project.cli(['add', 'Choose paint', '--notify-cmd', 'echo "$RALPH_MESSAGE" >>"$CONTROL/sent"']);
  await until(() => sent().includes('ended needs-human'));
  const reply = /Reply with: ralph-client (.*) TEXT/.exec(sent())![1]!;
  expect(await project.cli([...reply.split(' '), 'Green'])).toMatchObject({ exitCode: 0 });
  await until(() => sent().includes('ended complete'));
  expect(sent().trim().split('\n')).toEqual([
    expect.stringContaining('Which?'),
    expect.stringContaining('request choose-paint (build) ended needs-human'),
    expect.stringContaining('ralph-client land choose-paint'),
  ]);
});
