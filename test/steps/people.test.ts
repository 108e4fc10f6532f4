// A person at the keyboard while the steps run.
import { appendFileSync, chmodSync, readFileSync, renameSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import { callStep } from '../../src/run/steps/call/index.js';
import { runAllSteps } from '../../src/run/steps/in-order.js';
import { confirm } from '../../src/run/steps/loop-inputs.js';
import { Machine } from '../support/machine.js';
import { CHECK, Project } from '../support/project.js';
import { openRun, verified } from '../support/steps.js';

const machine = new Machine();
const tasks = ['one', 'two'];

/** `script` runs as the person, in the middle of the first check that sees the work. */
function duringCheck(script: string, agent = 'work; tick'): Project {
  const once = `if [ -e one.txt ] && mkdir "$CONTROL/once" 2>/dev/null; then (cd "$CHECKOUT"; ${script}); fi\n`;
  const project = new Project(machine, {
    tasks,
    agent,
    files: { 'check.sh': `! grep -qs BAD one.txt || exit 1\n${once}${CHECK}`, notes: 'old\n' },
  });
  project.env.CHECKOUT = project.dir;
  return project;
}

const landed = (project: Project): string[] => project.git('ls-tree', '--name-only', 'main').split('\n');

describe('during a check', () => {
  test('a commit is built upon, and the work is checked again on top of it', async () => {
    const project = duringCheck('echo >theirs; git add theirs; git commit -qm theirs -- theirs');
    expect(await (await openRun(project)).iterate()).toMatchObject({ verdict: 'done', verified: true });
    expect([project.commits(), project.git('status', '--porcelain')]).toEqual([['theirs', 'one'], '']);
  });

  test("a commit that breaks the check is not held against the agent's work", async () => {
    const project = duringCheck('touch broken; git add broken; git commit -qm theirs -- broken');
    expect(await (await openRun(project)).iterate()).toMatchObject({
      verdict: 'done',
      verified: false,
      evidence: 'claimed',
    });
  });

  test("a save to the agent's file is not committed unchecked, and stays in the folder", async () => {
    const project = duringCheck('echo BAD >one.txt');
    expect(await (await openRun(project)).iterate()).toMatchObject({ verdict: 'done' });
    expect([project.git('show', 'HEAD:one.txt'), project.read('one.txt')]).toEqual(['one', 'BAD\n']);
  });

  test('a save to another file is not committed', async () => {
    const project = duringCheck('echo mine >notes; echo mine >draft');
    expect(await (await openRun(project)).iterate()).toMatchObject({ verdict: 'done' });
    expect(project.git('status', '--porcelain')).toBe(' M notes\n?? draft');
  });

  test('a stash does not leave the task done with no work', async () => {
    const project = duringCheck('git stash -qu');
    expect(await (await openRun(project)).iterate()).toMatchObject({ verdict: 'done', verified: true });
    expect(landed(project)).toContain('one.txt');
  });

  test.each([
    ['lands', 'work; tick', 'x'],
    ['is rejected', 'work; tick; touch broken', ' '],
  ])('a task added to the plan stays when the work %s', async (_, agent, mark) => {
    const project = duringCheck('echo "- [ ] three" >>PLAN.md', agent);
    expect((await (await openRun(project)).iterate()).board.tasks.total).toBe(3);
    expect(project.read('PLAN.md')).toBe(`# Plan\n\n- [${mark}] one\n- [ ] two\n- [ ] three\n`);
  });

  test.each([
    ['a switch of branch', 'git switch -qc side', 'git switch -q main', 'work; tick'],
    [
      "a switch of branch, after the agent's commit",
      'git switch -qc side',
      'git switch -q main',
      'work; tick; git add -A; git commit -qm own',
    ],
    ['a merge in progress', 'git rev-parse HEAD >.git/MERGE_HEAD', 'rm .git/MERGE_HEAD', 'work; tick'],
  ])('%s ends the run, and the next lands the work with no call', async (_, surprise, back, agent) => {
    const project = duringCheck(surprise, agent);
    const first = await openRun(project);
    expect(await first.iterate()).toMatchObject({ verdict: 'interrupted', ending: { outcome: 'needs-human' } });
    await first.end();
    expect([project.commits('main'), project.commits()]).toEqual([[], []]);
    execaSync('sh', ['-c', back], { cwd: project.dir });
    expect(await (await openRun(project)).iterate()).toMatchObject({ verdict: 'done', call: null, counted: false });
    expect([landed(project).includes('one.txt'), project.calls().length, project.git('status', '--porcelain')]).toEqual(
      [true, 1, ''],
    );
  });
});

test('a task that has landed is done, although the branch is switched at that moment', async () => {
  const project = new Project(machine, { tasks });
  project.write({ '.git/hooks/post-commit': `#!/bin/sh\ngit -C ${project.dir} symbolic-ref HEAD refs/heads/side\n` });
  chmodSync(join(project.dir, '.git/hooks/post-commit'), 0o755);
  const { board } = await (await openRun(project)).iterate();
  expect([project.git('branch', '--show-current'), board.ready]).toMatchObject(['side', [{ title: 'two' }]]);
});

test('what the checks regenerate lands, and what they report does not', async () => {
  const files = { 'check.sh': 'ls *.txt >list 2>/dev/null; echo $$ >report', list: '' };
  const project = new Project(machine, { tasks, files, agent: 'work; tick; git add -A; git commit -qm own' });
  const steps = await openRun(project, { 'progress-file': 'notes.log' });
  for (const title of tasks)
    expect(await steps.iterate(title)).toMatchObject({ verdict: 'done', verified: true, notes: [] });
  expect([project.git('show', 'HEAD:list'), project.git('status', '--porcelain')]).toEqual(['one.txt\ntwo.txt', '']);
  expect(landed(project)).not.toContain('report');
});

test('a commit between the checks and the landing is built upon', async () => {
  const project = new Project(machine, { tasks });
  const iteration = await (await openRun(project)).assign();
  await verified(iteration);
  project.git('commit', '--allow-empty', '--message', 'theirs');
  expect(await runAllSteps(iteration)).toMatchObject({ verdict: 'done' });
  expect(project.commits()).toEqual(['theirs', 'one']);
});

test('a commit after the last task is checked before the run may end complete', async () => {
  const project = new Project(machine, { tasks: ['one'] });
  const { iterate, run } = await openRun(project);
  expect((await iterate()).board).toMatchObject({ ready: [], unconfirmed: true });
  project.write({ broken: '' });
  project.git('add', 'broken');
  project.git('commit', '--message', 'theirs');
  expect((await confirm(run)).board).toMatchObject({ ready: [{ key: 'repair' }], failing: ['sh check.sh'] });
});

test('an edit to rejected work is kept in the folder when that work is taken out', async () => {
  const agent = 'work; tick; [ $TASK = two ] || { edit 1s/a/agent/ app; touch broken; }';
  const project = new Project(machine, { tasks, agent, files: { app: 'a\nb\nc\nd\ne\n' } });
  const { iterate } = await openRun(project);
  await iterate('one');
  appendFileSync(join(project.dir, 'app'), 'mine\n');
  expect(await iterate('two')).toMatchObject({ verdict: 'done' });
  expect([project.read('app'), project.git('status', '--porcelain')]).toEqual(['a\nb\nc\nd\ne\nmine\n', ' M app']);
});

test('a second parking of the same task does not destroy the first', async () => {
  const project = new Project(machine, { tasks, agent: 'echo $CALL >$TASK.txt; touch broken; tick' });
  const { iterate } = await openRun(project, { 'max-attempts': 2 });
  for (const title of ['one', 'two', 'one', 'two']) await iterate(title);
  const parked = project.refs().filter((ref) => ref.includes('unfinished-task-1'));
  expect(parked.map((ref) => project.git('show', `${ref}:one.txt`))).toEqual(['1', '3']);
});

test('a call that finished in a checkout which then moved lands there with no new call', async () => {
  const project = new Project(machine, { tasks });
  const first = await openRun(project);
  await callStep(await first.assign());
  renameSync(project.dir, `${project.dir}-moved`);
  expect((await first.end()).warnings.join()).toContain('The next start saves');
  const facts = await (await openRun(project, {}, `${project.dir}-moved`)).iterate();
  renameSync(`${project.dir}-moved`, project.dir);
  expect([facts.verdict, project.calls().length, project.git('show', 'HEAD:one.txt')]).toEqual(['done', 1, 'one']);
});

test("a damaged snapshot is set aside, and the call's work is still told from the user's", async () => {
  const project = new Project(machine, { tasks });
  project.write({ draft: 'mine' });
  const iteration = await (await openRun(project)).assign();
  await callStep(iteration);
  truncateSync(iteration.path('before.json'));
  expect(await runAllSteps(iteration)).toMatchObject({ verdict: 'done' });
  expect([project.calls().length, project.git('status', '--porcelain')]).toEqual([1, '?? draft']);
});

test('an edit to rejected work is put back when the agent resets that file, and the rejected lines are not', async () => {
  const agent = 'if [ $CALL = 1 ]; then edit s/^a/AGENT/ app; touch broken; else git checkout -q app; fi; tick';
  const project = new Project(machine, { tasks, agent, files: { app: 'a\nb\nc\nd\n' } });
  const { iterate } = await openRun(project);
  await iterate();
  appendFileSync(join(project.dir, 'app'), 'mine\n');
  expect((await iterate()).notes.join()).toMatch(/made to app; it is restored/);
  expect(project.read('app')).toBe('a\nb\nc\nd\nmine\n');
});

test.each([
  ['the checkout', {}, null],
  ['a lane', { parallel: 2 }, 0],
])('after a rejection in %s, the next run is told why, and where the work is', async (_place, flags, lane) => {
  const agent = 'cp "$PROMPT" "$CONTROL/prompt"; work; tick; touch broken';
  const project = new Project(machine, { tasks, agent });
  const first = await openRun(project, flags);
  expect(await first.iterate('one', lane)).toMatchObject({ verdict: 'rejected' });
  await first.end();
  await (await openRun(project, flags)).iterate('one', lane);
  const prompt = readFileSync(join(project.control, 'prompt'), 'utf8');
  expect(prompt).toContain('expected 4');
  expect(prompt).toMatch(/left uncommitted work in .*one\.txt/);
});
