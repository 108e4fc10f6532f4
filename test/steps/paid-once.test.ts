// Correct work is not bought again, and no call is made that cannot succeed.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project, type ProjectOptions } from '../support/project.js';
import { build, openRun, verified } from '../support/steps.js';

const machine = new Machine();

/** Two tasks are built side by side, and then land in turn. Returns what became of the second. */
async function race(options: ProjectOptions) {
  const project = new Project(machine, { tasks: ['one', 'two'], ...options });
  const steps = await openRun(project, { parallel: 2 });
  const iterations = [await steps.assign('one', 0), await steps.assign('two', 1)];
  for (const iteration of iterations) await verified(iteration);
  await steps.complete(iterations[0]!);
  return { project, facts: await steps.complete(iterations[1]!) };
}

describe('two lanes that add to one file', () => {
  test.each([
    ['CHANGES.md', '- start', 'printf "\\n## New\\n- $TASK\\n"', '- start\n## New\n- one\n- two\n'],
    ['CHANGES.md', null, 'printf "# Changes\\n- $TASK\\n"', '# Changes\n- one\n- two\n'],
    [
      'a.js',
      'a();\r\n',
      'printf "function $TASK() {\\r\\n}\\r\\n"',
      'a();\r\nfunction one() {\r\n}\r\nfunction two() {\r\n}\r\n',
    ],
  ])('have their lines joined in %s', async (path, before, adds, expected) => {
    const { project, facts } = await race({
      files: before ? { [path]: before } : {},
      agent: `${adds} >>${path}; tick`,
    });
    expect([facts.verdict, project.read(path), project.calls().length]).toEqual(['done', expected, 2]);
  });

  test.each([
    ['define the same name', 'echo "limit = $TASK" >>a.py', {}],
    ['change the same line', 'echo $TASK >a.py', {}],
    ['pass only alone', 'echo "$TASK()" >>a.py', { 'check.sh': '[ $(wc -l <a.py) -lt 3 ]' }],
  ])('and %s go back to the agent, which costs no attempt', async (_, change, files) => {
    const { facts } = await race({ files: { 'a.py': 'pass\n', ...files }, agent: `${change}; tick` });
    expect(facts).toMatchObject({ verdict: 'rejected', attempt: false });
  });
});

describe('a plan that a task moves', () => {
  const MOVE = 'mkdir -p done; mv PLAN.md done/';
  const mover = (title: string, move: string, more = {}) =>
    new Project(machine, {
      tasks: ['one', 'two'],
      agent: `work; tick; [ $TASK != ${title} ] || { ${move}; }`,
      ...more,
    });

  test.each([
    ['last', mover.bind(null, 'two', MOVE), {}],
    ['too early', mover.bind(null, 'one', MOVE), {}],
    ['in a commit of its own', mover.bind(null, 'two', `${MOVE}; git add -A; git commit -qm Archive`), {}],
    ['with git, in a lane', mover.bind(null, 'two', 'mkdir done; git mv PLAN.md done/'), { parallel: 2 }],
  ])('%s ends complete, in its new place alone', async (_, make, flags) => {
    const project = make();
    expect(await build(project, flags)).toMatchObject({ exitCode: 0, iterations: 2, flags: 0, tasks: { done: 2 } });
    expect(project.git('ls-files', '*.md', 'two.txt').split('\n')).toEqual(['done/PLAN.md', 'two.txt']);
    expect(project.git('show', 'HEAD:done/PLAN.md')).not.toContain('[ ]');
    expect(project.git('status', '--porcelain')).toBe('');
  });

  test.each(['one', 'two'])('lets task %s be undone, and opens it in the new place', async (task) => {
    const project = mover('two', MOVE);
    await build(project);
    expect(await project.json('undo', task)).toMatchObject({ reopened: true });
    expect([project.read(`${task}.txt`), project.git('ls-files', '*.md')]).toEqual([null, 'done/PLAN.md']);
    expect(project.read('done/PLAN.md')).toContain(`[ ] ${task}`);
  });

  test('does so without git too', async () => {
    const project = mover('two', MOVE, { git: false });
    expect((await build(project)).exitCode).toBe(0);
    expect([existsSync(join(project.dir, 'PLAN.md')), project.read('done/PLAN.md').includes('[ ]')]).toEqual([
      false,
      false,
    ]);
  });

  test('stays where it was while that work is rejected', async () => {
    const project = mover('two', `${MOVE}; touch broken`);
    expect((await build(project, { 'max-attempts': 1 })).exitCode).toBe(5);
    expect([project.git('ls-files', '*.md'), project.git('status', '--porcelain')]).toEqual(['PLAN.md', '']);
  });
});

test.each([
  ['nowhere -q one.txt', 'needs nowhere, which is not on PATH'],
  ["grep -q 'one one.txt", 'cannot be read by the shell'],
])('a task whose check is `%s` gets no call, and the others go on', async (line, why) => {
  const plan = `- [ ] one\n  Verify: \`${line}\`\n- [ ] two\n`;
  const project = new Project(machine, { tasks: [], files: { 'PLAN.md': plan } });
  expect(await build(project)).toMatchObject({ outcome: 'needs-human', reason: expect.stringContaining(why) });
  expect(project.calls().map(({ task }) => task)).toEqual(['two']);
});

test('a check does not inherit the variables by which a test runner knows an agent', async () => {
  const files = { 'check.sh': 'test -z "$CLAUDECODE$AI_AGENT$REPL_ID"' };
  const env = { CLAUDECODE: '1', AI_AGENT: 'a', REPL_ID: 'b' };
  expect((await build(new Project(machine, { tasks: ['one'], files, env }))).exitCode).toBe(0);
});

test("a builder and a reviewer are handed the task's files, its dependency's changes and the checks' results", async () => {
  const files = {
    'PLAN.md':
      '- [ ] T1: one\n- [ ] T2: two (depends on: T1)\n  See fees.js, `.env.test`, ../outside.txt and hidden.js.\n',
    'src/fees.js': 'IN_FEES\n',
    '.env.test': 'IN_ENV\n',
    '../outside.txt': 'IN_OUTSIDE\n',
    '.gitignore': 'hidden.js\n',
    'hidden.js': 'IN_HIDDEN\n',
  };
  const agent = "[ $RALPH_ROLE = review ] || { work; tick; }; echo '<review>pass</review>'";
  const project = new Project(machine, { tasks: [], files, agent });
  await build(project, { review: true });
  const [, , builder, reviewer] = project.calls().map(({ prompt }) => prompt);
  for (const prompt of [builder!, reviewer!]) {
    expect(prompt.match(/IN_\w+/g)).toEqual(['IN_FEES']);
    expect(prompt).toMatch(/T1: one\s+```\ndiff --git a\/one.txt[^`]*\+one\n```/);
    expect(prompt).toMatch(/`sh check.sh` \(?passes/);
  }
});

test('an audit runs beside a manual task, builds every gap, and is told what builders and earlier audits said', async () => {
  const gaps = '<gap>Check coupon (optional)\nSpec a.</gap> <gap>Manual: escape <b></gap>\n<gap>T1: Sort ✅';
  const agent = `case $RALPH_ROLE$CALL in
    audit2) printf '${gaps.replaceAll('\n', '\\n')}' ;;
    audit*) echo '<audit>pass</audit>' ;;
    *) echo $CALL >made-$CALL.txt; awk '/\\[ \\]/ && !/on a phone/ && !done++ { sub(/\\[ \\]/, "[x]") } 1' PLAN.md >"$CONTROL/plan"
      cp "$CONTROL/plan" PLAN.md; echo 'Coupons are not validated.' ;;
  esac`;
  const plan = '- [ ] T1: one\n- [ ] Manual: try it on a phone\n';
  const project = new Project(machine, { tasks: [], files: { 'PLAN.md': plan }, agent });
  const result = await build(project, { audit: true });
  expect(result).toMatchObject({ outcome: 'needs-human', tasks: { total: 5, done: 4, blocked: 1 } });
  const [first, second] = project.calls().flatMap(({ role, prompt }) => (role === 'audit' ? prompt : []));
  expect(first).toMatch(/no gap:\s+- Manual: try it on a phone[^]*one: Coupons are not validated/);
  expect(second).toMatch(/- Check coupon \(optional\): Spec a\.[^]*since the last audit[^]*made-3\.txt/);
  expect(second).not.toContain('made-1.txt');
});
