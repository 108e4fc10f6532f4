// Lanes, the merge queue and the review.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { fillHistory, isRenewed } from '../support/cluster.js';
import { Machine } from '../support/machine.js';
import { planOf, Project } from '../support/project.js';
import { until } from '../support/scratch.js';

const machine = Machine.shared();
const worktrees = (project: Project) => project.git('worktree', 'list').split('\n').length;

test('ready tasks run side by side, a free lane takes the next at once, and a dependant waits', async () => {
  const files = { 'PLAN.md': planOf('T1: slow', 'T2: two', 'T3: three', 'T4: last (depends on T1)') };
  const agent =
    '[ $RALPH_TASK_ID != T1 ] || hold a; [ $RALPH_TASK_ID != T4 ] || [ -e slow.txt ] || exit 1; work; tick $RALPH_TASK_ID:';
  const project = new Project(machine, { tasks: [], files, agent });
  project.write({ 'mine.txt': 'untracked' });
  const ending = project.run('build', '--parallel', '2');
  await until(() => project.commits().length === 2);
  expect(project.calls()).toHaveLength(3);
  project.release('a');
  expect(await ending).toMatchObject({ exitCode: 0, iterations: 4 });
  expect(project.commits().map((subject) => subject.slice(0, 2))).toEqual(['T2', 'T3', 'T1', 'T4']);
  expect([project.git('log', '--merges'), project.git('status', '--porcelain'), worktrees(project)]).toEqual([
    '',
    '?? mine.txt',
    1,
  ]);
});

test('status and the Web UI show the merge queue, and the report where the time went', async () => {
  const project = new Project(machine, { tasks: ['one', 'two'], agent: '[ $TASK = one ] || hold two; work; tick' });
  const hook = 'echo $$ >"$CONTROL/held-hook"; until [ -e "$CONTROL/released-hook" ]; do sleep 0.02; done';
  writeFileSync(join(project.dir, '.git/hooks/pre-commit'), `#!/bin/sh\n${hook}\n`, { mode: 0o755 });
  const ending = project.run('build', '--parallel', '2');
  await project.held('hook');
  project.release('two');
  const { workflowId, queue } = await project.status((status) => status.queue?.length === 2);
  expect(queue).toEqual([1, 2]);
  expect((await project.cli(['status'])).stdout).toMatch(/#1 landing: one\n#2 in the merge queue, 1 ahead: two/);
  const { stdout } = await machine.temporal('workflow', 'metadata', '--workflow-id', workflowId, '--output', 'json');
  expect(stdout).toMatch(/Merge queue:\W+one; two/);
  project.release('hook');
  const { time } = await ending;
  expect(Object.values(time!).every((ms) => ms > 0)).toBe(true);
  expect(await project.json('report')).toMatchObject({ time });
});

test('a plan that states no dependencies runs a section at a time', async () => {
  const files = { 'PLAN.md': '## Base\n\n- [ ] one\n- [ ] two\n\n## Top\n\n- [ ] three\n' };
  const agent = '[ "$TASK" != three ] || cat one.txt two.txt || exit 1; work; tick';
  const project = new Project(machine, { tasks: [], files, agent });
  expect(await project.run('build', '--parallel', '3')).toMatchObject({ exitCode: 0, iterations: 3 });
});

async function together(project: Project, ...flags: string[]) {
  const ending = project.run('build', '--parallel', '2', ...flags);
  await Promise.all([project.held('one'), project.held('two')]);
  project.release('one');
  await until(() => project.commits().length === 1);
  project.release('two');
  return ending;
}

test('two tasks that pass alone but fail together never leave the branch failing', async () => {
  const files = { 'check.sh': '! { [ -e one.txt ] && [ -e two.txt ]; }' };
  const project = new Project(machine, { tasks: ['one', 'two'], files, agent: 'hold $TASK; work; tick' });
  expect(await together(project, '--max-attempts', '2')).toMatchObject({
    exitCode: 5,
    // The lost race is no attempt.
    iterations: 4,
    tasks: { done: 1 },
  });
  expect(project.calls()[2].prompt).toContain('passed alone');
  expect([project.commits(), project.read('two.txt'), worktrees(project)]).toEqual([['one'], null, 1]);
  expect(project.git('show', `${project.refs().find((ref) => ref.includes('set-aside'))}:two.txt`)).toBe('two');
});

test('two tasks that edit the same line both land after repair', async () => {
  const agent = 'hold $TASK; if grep -q "^<<<<<<<" line; then echo one two >line; else echo $TASK >line; fi; tick';
  const project = new Project(machine, { tasks: ['one', 'two'], files: { line: 'none\n' }, agent });
  expect(await together(project)).toMatchObject({ exitCode: 0, iterations: 3 });
  expect(project.calls()[2].prompt).toMatch(/These files conflict[^]*- line/);
  expect([project.commits(), project.git('show', 'HEAD:line')]).toEqual([['one', 'two'], 'one two']);
});

test('each worktree gets the copied files and the setup, and the start says when they are missing', async () => {
  const files = { '.gitignore': 'secret\nbuilt\n', 'check.sh': 'cat secret built' };
  const project = new Project(machine, { tasks: ['one', 'two'], files });
  project.write({ secret: '', built: '' });
  expect(await project.run('build', '--parallel', '2')).toMatchObject({
    exitCode: 1,
    reason: expect.stringContaining('--setup'),
  });
  expect(project.calls()).toEqual([]);
  const flags = ['--copy', 'secret', '--setup', 'touch built'];
  expect(await project.run('build', '--parallel', '2', ...flags)).toMatchObject({ exitCode: 0, iterations: 2 });
});

test('a lane that is held across continue-as-new lands with one call, and the others go on meanwhile', async () => {
  const tasks = ['slow', 'one', 'two', 'three', 'four'];
  const project = new Project(machine, { tasks, agent: 'hold $TASK; work; tick' });
  const ending = project.run('build', '--parallel', '3');
  await Promise.all(tasks.slice(0, 3).map((task) => project.held(task)));
  const { workflowId } = await project.status();
  await fillHistory(machine, workflowId);
  await until(() => isRenewed(machine, workflowId));
  for (const task of tasks.slice(1)) project.release(task);
  await until(() => project.commits().length === 4);
  project.release('slow');
  expect(await ending).toMatchObject({ exitCode: 0, iterations: 5 });
  expect([project.calls().length, project.commits().sort()]).toEqual([5, tasks.sort()]);
});

test('the teardown runs once in each lane and each worktree for checks, and its failure is only a note', async () => {
  const project = new Project(machine, { tasks: ['one', 'two'], agent: 'hold $TASK' });
  const teardown = `touch litter; echo $RALPH_LANE >>${project.dir}/../torn; echo no database; exit 3`;
  const ending = project.run('build', '--parallel', '2', '--teardown', teardown);
  await Promise.all([project.held('one'), project.held('two')]);
  await project.cli(['stop', '--now']);
  const { warnings } = await ending;
  expect(project.read('../torn').trim().split('\n').sort()).toEqual(['1', '2', '5']);
  expect(warnings).toContain('The teardown command failed in lane-1 (exit 3): no database');
  expect([project.refs(), worktrees(project)]).toEqual([[], 1]);
});

test('status shows every lane, and stop --now ends them all and keeps their work on refs', async () => {
  const project = new Project(machine, { tasks: ['one', 'two', 'three'], agent: 'work; hold $TASK' });
  const ending = project.run('build', '--parallel', '2');
  await Promise.all([project.held('one'), project.held('two')]);
  expect((await project.status()).current).toMatchObject([
    { title: 'one', lane: 0 },
    { title: 'two', lane: 1 },
  ]);
  await project.cli(['stop', '--now']);
  expect((await ending).exitCode).toBe(6);
  expect([machine.processes(/RALPH_CALL=/), worktrees(project)]).toEqual([[], 1]);
  expect(project.refs().map((ref) => project.git('show', '--format=', '--name-only', ref))).toEqual([
    'one.txt',
    'two.txt',
  ]);
});

test('a usage limit in one lane makes all of them wait', async () => {
  const agent = `hold $TASK; [ $TASK = one ] && [ $CALL -le 2 ] && echo "You've hit your usage limit." && exit 1; work; tick`;
  const project = new Project(machine, { tasks: ['one', 'two', 'three'], agent });
  const ending = project.run('build', '--parallel', '2', '--retry-delay', '5m');
  await Promise.all([project.held('one'), project.held('two')]);
  project.release('one');
  await project.status(({ recent }) => recent.length === 1);
  for (const task of ['two', 'three']) project.release(task);
  expect(await project.status(({ state }) => state === 'waiting')).toMatchObject({ tasks: { done: 1 } });
  expect(project.calls()).toHaveLength(2);
  await project.cli(['resume']);
  expect(await ending).toMatchObject({ exitCode: 0, iterations: 3 });
});

test.each(['1', '2'])(
  "a review's findings go back as a repair attempt, and its edits are undone (parallel %s)",
  async (lanes) => {
    const agent = `
    if [ $RALPH_ROLE = work ]; then work; tick; ! grep -q "No tests" "$PROMPT" || touch tested; exit; fi
    echo "$RALPH_AGENT_PERMISSION $RALPH_AGENT_MODEL" >>"$PROMPT"; echo meddled >one.txt
    if [ -e tested ]; then echo "<review>pass</review>"; else echo "<findings>No tests.</findings>"; fi`;
    const project = new Project(machine, { tasks: ['one'], agent });
    const result = await project.run('build', '--review', '--review-model', 'strict', '--parallel', lanes);
    expect(result).toMatchObject({ exitCode: 0, recent: [{ verdict: 'rejected' }, { verdict: 'done' }] });
    expect(project.calls().map(({ role }) => role)).toEqual(['work', 'review', 'work', 'review']);
    expect(project.calls()[1].prompt).toMatch(/\+one\n[^]*read strict/);
    expect([project.git('show', 'HEAD:one.txt'), project.read('tested')]).toEqual(['one', '']);
  },
);
