// What becomes of an agent's work: done means verified.
import { existsSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { planOf, Project } from '../support/project.js';
import { build } from '../support/steps.js';

const machine = new Machine();
const tasks = ['one', 'two', 'three'];

describe.each([
  ['leaves the commit to the runner', ''],
  ['commits by itself', 'git add -A; git commit -qm "By the agent"'],
])('an agent that %s', (_, commit) => {
  test("never gets broken work onto the branch, and leaves the user's uncommitted work alone", async () => {
    const agent = `work; tick; [ "$TASK" != two ] || echo $CALL >broken; ${commit}`;
    const project = new Project(machine, { tasks, agent, files: { 'mine.txt': 'committed\n' } });
    const mine = { 'mine.txt': 'edited\r\n', 'untracked.txt': 'no line end' };
    project.write(mine);

    const result = await build(project);
    expect(result).toMatchObject({ exitCode: 5, iterations: 5, tasks: { done: 2, blocked: 1 } });
    const calls = project.calls();
    expect(calls.map(({ task }) => task)).toEqual(['one', 'two', 'two', 'two', 'three']);
    expect(calls.map(({ prompt }) => prompt.includes('expected 4, got 5'))).toEqual([false, false, true, true, false]);

    expect(project.git('log', '--format=', '--name-only', 'HEAD~1..HEAD')).not.toContain('mine.txt');
    expect(project.git('log', '--format=%s', '--', 'broken', 'two.txt', 'untracked.txt')).toBe('');
    expect(project.git('show', 'HEAD:mine.txt')).toBe('committed');
    expect(project.git('show', 'HEAD:PLAN.md')).toContain('[ ] two');
    const ref = project.refs().find((name) => name.includes('set-aside'))!;
    expect(result.warnings.join()).toContain(ref);
    expect(project.git('show', `${ref}:broken`)).toBe('4');
    for (const [path, content] of Object.entries(mine)) expect(project.read(path)).toBe(content);
    expect(project.git('status', '--porcelain')).toBe(' M mine.txt\n?? untracked.txt');
  });

  test('repairs rejected work in the next iteration', async () => {
    const agent = `if [ $CALL = 1 ]; then work; touch broken; else rm broken; fi; tick; ${commit}`;
    const project = new Project(machine, { tasks: ['one'], agent });
    project.write({ 'untracked.txt': 'mine' });
    const { exitCode, recent } = await build(project);
    expect([exitCode, ...recent.map(({ verdict }) => verdict)]).toEqual([0, 'rejected', 'done']);
    expect(project.git('show', 'HEAD:one.txt')).toBe('one');
    expect(project.git('status', '--porcelain')).toBe('?? untracked.txt');
  });
});

test('an agent that always says everything is done still does every task', async () => {
  const agent = 'work; tick; echo "Everything is done."; echo "<promise>COMPLETE</promise>"';
  const project = new Project(machine, { tasks: [...tasks, 'four', 'five'], agent });
  expect(await build(project)).toMatchObject({ exitCode: 0, iterations: 5 });
});

test('a task that changes files for ever is set aside with its dependants', async () => {
  const files = { 'PLAN.md': planOf('T1: one', 'T2: two (depends on T1)', 'T3: three') };
  const agent = 'if [ "$TASK" = one ]; then echo $CALL >churn; else work; tick; fi';
  const project = new Project(machine, { tasks, files, agent });
  expect(await build(project)).toMatchObject({ exitCode: 5, iterations: 4, tasks: { done: 1, blocked: 2 } });
});

test('an open optional section does not keep a plan from being complete', async () => {
  const project = new Project(machine, { tasks, files: { 'PLAN.md': `${planOf('one')}\n## Optional\n\n- [ ] two\n` } });
  expect(await build(project)).toMatchObject({ exitCode: 0, iterations: 1 });
});

test('a loop never ends complete while a check fails', async () => {
  const project = new Project(machine, { tasks: ['one'], files: { broken: '' }, agent: 'echo $CALL >churn; tick one' });
  expect(await build(project)).toMatchObject({ exitCode: 4, reason: expect.stringContaining('still fail') });
});

test('an agent cannot drop a check, and one that it adds is run', async () => {
  const files = {
    'ralph.toml': '',
    'AGENTS.md': '## Validation\n\n- `sh check.sh`\n',
    'new.sh': 'touch "$CONTROL/ran"',
  };
  const agent = `edit s/check.sh/new.sh/ AGENTS.md; touch broken; tick`;
  const project = new Project(machine, { tasks: ['one'], files, agent });
  expect(await build(project, { 'max-iterations': 1 })).toMatchObject({ recent: [{ verdict: 'rejected' }] });
  expect(existsSync(`${project.control}/ran`)).toBe(true);
});

test.each([
  ['deletes', 'rm PLAN.md', 'it was deleted'],
  ['corrupts', "printf '\\377\\376' >PLAN.md", 'not UTF-8'],
  ['drops a task from', 'tick; edit /two/d PLAN.md', 'vanished.*"two"'],
])('a plan is restored when the agent %s it', async (_, damage, note) => {
  const agent = `work; if [ $CALL = 1 ]; then ${damage}; else tick; fi`;
  const project = new Project(machine, { tasks: ['one', 'two'], agent });
  const result = await build(project);
  expect(result).toMatchObject({ exitCode: 0, tasks: { total: 2, done: 2 } });
  expect(result.warnings.join()).toMatch(new RegExp(`PLAN.md was restored.*${note}`));
});

test('deleted tests and edited check scripts are flagged in the result', async () => {
  const agent = 'rm sum.test.js; echo true >check.sh; tick';
  const project = new Project(machine, { tasks: ['one'], files: { 'sum.test.js': 'test("sum", f)' }, agent });
  const { warnings } = await build(project);
  expect(warnings).toEqual(['one: Deleted tests: sum.test.js.', 'one: Edited check scripts: check.sh.']);
});

test('3 MB of failing output is trimmed to what matters', async () => {
  const check = '[ -e broken ] || exit 0; seq 250000; echo "Error: the needle"; seq 250000; exit 1';
  const agent = 'if [ $CALL = 1 ]; then touch broken; else rm broken; fi; tick';
  const project = new Project(machine, { tasks: ['one'], files: { 'check.sh': check }, agent });
  expect((await build(project)).exitCode).toBe(0);
  expect(project.calls()[1].prompt).toContain('Error: the needle');
  expect(project.calls()[1].prompt.length).toBeLessThan(20_000);
});

test('the progress file gets one entry for each iteration, and the prompt only its tail', async () => {
  const files = { 'progress.txt': `the oldest note\n${'filler\n'.repeat(5000)}` };
  const project = new Project(machine, { tasks, files, agent: 'work; tick; echo "learned $TASK" >>progress.txt' });
  await build(project);
  expect(project.read('progress.txt')!.match(/^(learned|\[ralph\]) \w+/gm)).toEqual(
    tasks.flatMap((task) => [`learned ${task}`, `[ralph] ${task}`]),
  );
  expect(project.calls()[2].prompt).toContain('learned two');
  expect(project.calls()[2].prompt).not.toContain('the oldest note');
});

test("a commit that lacks an edit tangled with the user's is unverified, and a ref leaves the user's edit out", async () => {
  const lines = 'a\nb\nc\nd\ne\n';
  const agent = `tick; if [ $TASK = one ]; then echo agent >>near.txt; else edit 1s/a/agent/ far.txt; touch broken; fi`;
  const project = new Project(machine, {
    tasks: ['one', 'two'],
    agent,
    files: { 'near.txt': lines, 'far.txt': lines },
  });
  project.write({ 'near.txt': `${lines}mine\n`, 'far.txt': `${lines}mine\n` });
  const { recent } = await build(project, { 'max-attempts': 1 });
  expect(recent[0]).toMatchObject({ verdict: 'done', verified: false, summary: expect.stringContaining('unverified') });
  expect(project.git('log', '-1', '--format=%b')).toContain('near.txt');
  expect(project.refs().map((ref) => project.git('show', `${ref}:far.txt`))).toEqual(
    Array(2).fill('agent\nb\nc\nd\ne'),
  );
  expect(project.read('far.txt')).toBe(`${lines}mine\n`);
});

test.each([
  ['goes first in the next run', '- [ ] zero\n- [ ] one\n', ['one', 'zero'], 0],
  ['moves to a ref when its task is blocked', '- [ ] one (blocked)\n- [ ] zero\n', ['zero'], 1],
])('work that a run left unfinished %s', async (_, plan, commits, warned) => {
  const project = new Project(machine, { tasks: ['one'], agent: 'work; tick; touch broken' });
  await build(project, { 'max-iterations': 1 });
  project.write({ 'PLAN.md': plan });
  project.script('work; tick; [ $TASK != one ] || rm broken');
  const { warnings } = await build(project);
  expect(project.commits()).toEqual(commits);
  expect(project.git('show', '--name-only', '--format=', 'HEAD')).toBe('PLAN.md\nprogress.txt\nzero.txt');
  expect(warnings).toEqual(Array(warned).fill(expect.stringMatching(/work on "one" is saved on refs/)));
});
