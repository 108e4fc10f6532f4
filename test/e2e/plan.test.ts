import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { planOf, Project } from '../support/project.js';

const machine = Machine.shared();
const files = { 'specs/00-books.md': '# Books\n', 'app.js': 'original\n' };
const FILE = 'IMPLEMENTATION_PLAN.md';
const PLAN = `plan() { printf -- '- [ ] %s\\n' "$@" > "$RALPH_TASK_FILE"; }`;

test('it ends by itself once the plan is stable, and makes no commit', async () => {
  const agent = `${PLAN}; if [ $CALL = 1 ]; then plan one; else plan one two; fi`;
  const project = new Project(machine, { files, agent });
  const result = await project.run('plan', 'the export feature');
  expect(result).toMatchObject({ exitCode: 0, outcome: 'complete', iterations: 3, tasks: { total: 2, open: 2 } });
  expect(project.calls()[0]!.prompt).toContain('The scope is the export feature.');
  expect(project.commits()).toEqual([]);
  expect(project.git('status', '--porcelain')).toBe(`?? ${FILE}`);
});

test('a plan that never settles ends after five passes, or at the limit', async () => {
  const project = new Project(machine, { files, agent: `${PLAN}; plan "task $CALL"` });
  expect(await project.run('plan')).toMatchObject({ exitCode: 0, iterations: 5 });
  expect(await project.run('plan', '1')).toMatchObject({ exitCode: 0, iterations: 1 });
});

test("other changes and commits are undone and kept on a ref, and the user's edits stay", async () => {
  const agent = `${PLAN}; plan one
    if [ $CALL = 1 ]; then echo changed > app.js; echo new > new.js; git add -A; git commit -qm Sneaky; fi`;
  const project = new Project(machine, { files, agent });
  project.write({ 'notes.txt': 'mine\n', 'specs/00-books.md': '# Edited\n' });

  const result = await project.run('plan');
  expect(result).toMatchObject({ exitCode: 0 });
  expect(result.warnings).toContainEqual(expect.stringMatching(/app\.js.*refs\/ralph/));
  expect(project.commits()).toEqual([]);
  const now = ['app.js', 'new.js', 'notes.txt', 'specs/00-books.md', FILE].map((path) => project.read(path));
  expect(now).toEqual(['original\n', null, 'mine\n', '# Edited\n', '- [ ] one\n']);
  const ref = project.refs().find((name) => !name.endsWith('-commits'));
  expect(project.git('show', `${ref}:app.js`, `${ref}:new.js`)).toBe('changed\nnew');
});

test('what is wrong with the plan goes into the next prompt', async () => {
  const agent = `${PLAN}; if [ $CALL = 1 ]; then plan "T1: one (depends on: T7)"; else plan "T1: one"; fi`;
  const project = new Project(machine, { files, agent });
  const result = await project.run('plan');
  expect(result.recent.map(({ verdict }) => verdict)).toEqual(['rejected', 'progress', 'done']);
  const told = project.calls().map(({ prompt }) => /IMPLEMENTATION_PLAN\.md:1: .*T7/.test(prompt));
  expect(told).toEqual([false, true, false]);
});

test('a plan that the agent leaves unreadable is put back', async () => {
  const agent = 'echo "We should think some more about how books are lent, take $CALL." > "$RALPH_TASK_FILE"';
  const project = new Project(machine, { files: { ...files, 'PLAN.md': planOf('one') }, agent });
  expect(await project.run('plan')).toMatchObject({ exitCode: 5, warnings: [expect.stringContaining('is back')] });
  expect(project.read('PLAN.md')).toBe(planOf('one'));
});

test('an agent that only says it has planned does not end complete', async () => {
  const project = new Project(machine, { files, agent: 'echo "<promise>COMPLETE</promise>"' });
  expect(await project.run('plan')).toMatchObject({
    exitCode: 4,
    reason: expect.stringContaining('No plan was written'),
  });
});
