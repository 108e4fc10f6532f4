import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import type { InboxItem } from '../../src/run/report/inbox-item.js';
import { Machine } from '../support/machine.js';
import { planOf, Project } from '../support/project.js';
import { scratch, until } from '../support/scratch.js';
import { inTerminal } from '../support/terminal.js';

const machine = new Machine();

const TAP_CHECK = `if [ -e broken ]; then printf 'TAP version 13\\nnot ok 1 - rounds to cents\\n1..1\\n'; exit 1; fi\n`;
const QUESTION = `${'Some context. '.repeat(40)}1000 or 1024?`;
const ASK = `if grep -q 'Use 1024' "$PROMPT"; then work; tick; else echo "<needs-human>${QUESTION}</needs-human>"; fi`;

const inboxOf = async (loop: string): Promise<InboxItem[]> => (await machine.json(['inbox', '--loop', loop])).items;
const kindsOf = async (loop: string) => (await inboxOf(loop)).map(({ kind, task }) => `${kind} ${task?.id ?? ''}`);
/** Runs an item's command as printed, outside any project. */
const settle = ({ command }: InboxItem, project: Project, ...more: string[]) =>
  machine.cli(
    [
      ...command
        .replace(/ TEXT$/, '')
        .split(' ')
        .slice(1),
      ...more,
    ],
    { env: { CONTROL: project.control } },
  );

describe('after a night with a question, a failed task, a flag and a bad commit', () => {
  const agent = `case $TASK in
    sizes) ${ASK} ;;
    prices) if [ -e broken ] && [ -e "$CONTROL/mend" ]; then rm broken; else echo $CALL >broken; echo half >half.txt; fi; tick; echo "I gave up." ;;
    lint) echo 'export const a = 1; // eslint-disable-line' >lint.js; tick ;;
    *) work; tick ;;
  esac`;
  const tasks = ['T1: sizes', 'T2: prices', 'T3: lint', 'T4: banner', 'T5: footer (depends on: T4)'];
  const project = new Project(machine, { tasks, files: { 'check.sh': TAP_CHECK }, agent });
  let loop: string;
  let items: InboxItem[];
  const itemOf = (id: string) => items.find(({ task }) => task?.id === id)!;

  beforeAll(async () => {
    loop = (await project.run('build', '--max-attempts', '1')).workflowId;
    items = await inboxOf(loop);
  });

  test('the inbox and `tasks` show all of it', async () => {
    expect(await kindsOf(loop)).toEqual(['question T1', 'set-aside T2', 'flag T3', 'landed T4', 'landed T5']);
    expect(itemOf('T1').text).toBe(QUESTION);
    expect(itemOf('T2')).toMatchObject({ failingTests: ['rounds to cents'], closingMessage: 'I gave up.' });
    expect((await machine.cli(['inbox'])).stdout).toMatch(/^3 items for you[^]*1024\?[^]*\$ ralph-client undo T4/);
    const { stdout } = await project.cli(['tasks']);
    expect(stdout).toMatch(
      /Set aside, and asks: .*1024\?[^]*Failing: rounds to cents\n.*refs\/ralph[^]*Flag: [^]*1 attempt · checked/,
    );
  });

  test('two scheduled nights make no call, and a plain start says that it tries again', async () => {
    await project.json('schedule', 'create', 'nightly', '--every', '300d');
    for (const runs of [2, 3]) {
      await project.json('schedule', 'trigger', 'nightly');
      await until(async () => (await project.json('report', '--runs')).runs[runs - 1]?.outcome === 'needs-human');
    }
    expect(project.calls()).toHaveLength(5);
    expect(await inboxOf(loop)).toEqual(items);
    const { stderr, stdout } = await project.cli(['start', 'build', '--dry-run']);
    expect(stderr).toContain('tried again now: T1: sizes; T2: prices');
    expect(stdout).toContain('T1: sizes');
  });

  test('a task that is reworded is no longer held', async () => {
    const plan = project.read('PLAN.md')!;
    project.write({ 'PLAN.md': plan.replace('prices\n', 'prices\n  Round half up.\n') });
    expect((await project.cli(['start', '--skip-held', '--dry-run'])).stdout).toContain('Round half up.');
    expect(await kindsOf(loop)).not.toContain('set-aside T2');
    project.write({ 'PLAN.md': plan });
  });

  test('an answer between runs reaches the prompt, and a scope that is an id builds that task alone', async () => {
    expect(await settle(itemOf('T1'), project, 'Use 1024')).toMatchObject({ exitCode: 0 });
    expect(await kindsOf(loop)).not.toContain('question T1');
    expect(await project.run('build', 't1')).toMatchObject({ outcome: 'complete', iterations: 1 });
    expect(project.calls().at(-1)!.prompt).toMatch(/1000 or 1024\?[^]*Use 1024/);
  });

  test('a retry starts from the kept work, with the settings of the run that failed', async () => {
    writeFileSync(join(project.control, 'mend'), '');
    expect(await settle(itemOf('T2'), project, '--from-rejected')).toMatchObject({ exitCode: 0 });
    expect(project.git('show', 'HEAD:half.txt')).toBe('half');
    expect(project.git('status', '--short')).toBe('');
  });

  test('undo reverts an older commit, opens its task, names what depends on it and tells the next prompt', async () => {
    const { stdout, exitCode } = await settle(itemOf('T4'), project, 'Too loud.');
    expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/open again[^]*T5 depends on it[^]*checks pass/)]);
    expect([project.read('banner.txt'), project.read('footer.txt')]).toEqual([null, 'footer\n']);
    expect(project.git('show', 'HEAD:PLAN.md').match(/\[ \].*/g)).toEqual(['[ ] T4: banner']);
    expect(project.git('status', '--short')).toBe('');
    expect((await project.cli(['start', '--dry-run'])).stdout).toMatch(/reverted the earlier work[^]*Too loud\./);
    expect((await project.cli(['undo', 'T4'])).stderr).toContain('no commit to undo');
  });

  test('undo changes nothing where a later commit or an uncommitted edit is in the way', async () => {
    project.write({ 'footer.txt': 'mine\n' });
    expect((await project.cli(['undo', 'T5'])).stderr).toContain('uncommitted edits in footer.txt');
    project.git('commit', '--all', '--message', 'Mine');
    const head = project.git('rev-parse', 'HEAD');
    expect(await project.cli(['undo', 'T5'])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('footer.txt'),
    });
    expect([project.git('rev-parse', 'HEAD'), project.git('status', '--short')]).toEqual([head, '']);
  });

  test('a flag outlives later runs and `clean`, until a key in the terminal dismisses it', async () => {
    await project.cli(['clean', '--keep', '0']);
    const terminal = inTerminal(project, `node $RALPH inbox --loop ${loop}`);
    await terminal.shows('Press Enter');
    terminal.type('\r');
    await terminal.shows(/Flag: project, T3[^]*\+export const a[^]*\[d\] dismiss/);
    terminal.type('d');
    await terminal.shows(/Landed: [^]*\[q\] quit/);
    terminal.type('q');
    expect(await terminal.exitCode()).toBe(0);
    expect(await kindsOf(loop)).not.toContain('flag T3');
    await machine.json(['inbox', '--loop', loop, '--dismiss', 'landed']);
    expect(await inboxOf(loop)).toEqual([]);
  });

  test.each([
    [['start', 'build', 'T9'], 2, /no task "T9". The ids are T1, /],
    [['start', '--only', 'T4,nope'], 2, /no task "nope"/],
    [['answer', '--task', 'T9', 'Yes'], 2, /no task "T9"/],
    [['retry', 'T1'], 1, /T1 is done/],
    [['inbox', '--dismiss', 'nope'], 2, /no item "nope"/],
  ])('%j exits %i and says why', async (args, exitCode, message) => {
    expect(await project.cli(args)).toMatchObject({ exitCode, stderr: expect.stringMatching(message) });
  });
});

test('a question is announced while the next task runs, and its answer brings the task back in that run', async () => {
  const agent = `if [ $TASK = sizes ]; then ${ASK}; else hold other; work; tick; fi`;
  const project = new Project(machine, { tasks: ['sizes', 'other'], agent });
  const notices = join(project.control, 'notices');
  const ending = project.start('build', '--notify-cmd', `cat >>${notices}`);
  await project.held('other');
  const notice = await until(() => existsSync(notices) && readFileSync(notices, 'utf8'));
  expect(JSON.parse(notice)).toMatchObject({ event: 'needs-person', task: 'sizes', question: QUESTION });

  const { workflowId } = await project.status(({ questions }) => questions);
  const { address } = await machine.runtime();
  const key = (await machine.cli(['runtime', 'key'])).stdout;
  const remote = ['answer', '--address', address, '--loop', workflowId, '--task', 'sizes', 'Use 1024'];
  const laptop = new Machine();
  expect((await laptop.cli(remote)).stderr).toContain('needs a key for that machine');
  expect(await laptop.cli(remote, { env: { RALPH_KEY: key } })).toMatchObject({ exitCode: 0 });
  project.release('other');
  expect(await ending).toMatchObject({ outcome: 'complete', iterations: 3 });
  expect(readFileSync(notices, 'utf8').match(/"event":"[\w-]+/g)).toHaveLength(2);
});

test('a task on which a run got stuck is held, and the state of a deleted project goes but for its ledger', async () => {
  const project = new Project(machine, { tasks: ['idle'], agent: 'true' });
  const { outcome, workflowId } = await project.run('build', '--max-no-progress', '1');
  expect([outcome, await kindsOf(workflowId)]).toEqual(['stuck', ['set-aside idle']]);
  expect(await project.run('build', '--skip-held')).toMatchObject({ outcome: 'needs-human', iterations: 0 });

  rmSync(project.dir, { recursive: true });
  expect((await machine.cli(['clean', '--deleted'])).stdout).toContain(`Removed the state of ${project.dir}`);
  expect(readdirSync(join(machine.home, 'checkouts', workflowId))).toEqual(['ledger.jsonl']);
});

test('a worktree run builds a task that was added meanwhile, and undo works on its branch', async () => {
  const project = new Project(machine, { tasks: ['one'], agent: 'hold a; work; tick' });
  const ending = project.run('build', '--worktree');
  await project.held('a');
  project.write({ 'PLAN.md': planOf('one', 'latecomer') });
  project.git('commit', '--all', '--message', 'More');
  project.release('a');
  expect(await ending).toMatchObject({ outcome: 'complete', tasks: { done: 2 } });
  expect(project.git('show', 'ralph/main:latecomer.txt')).toBe('latecomer');

  expect(await project.json('undo', 'one')).toMatchObject({
    branch: 'ralph/main',
    reopened: true,
    checks: [{ passed: true }],
  });
  expect(project.git('ls-tree', '--name-only', 'ralph/main')).not.toContain('one.txt');
  expect(project.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test('work that --strict held lands on one command, and an audit that found no gap is not bought again', async () => {
  const agent = `if [ $RALPH_ROLE = audit ]; then echo '<audit>pass</audit>'; else [ $CALL != 1 ] || echo '// eslint-disable-line' >a.js; tick; fi`;
  const project = new Project(machine, { tasks: ['one'], files: { 'specs/a.md': 'One.\n' }, agent });
  const { workflowId } = await project.run('build', '--strict', '--audit');
  const [item] = await inboxOf(workflowId);
  expect(item).toMatchObject({ kind: 'held', command: expect.stringContaining('--accept') });
  expect(await settle(item!, project)).toMatchObject({ exitCode: 0 });
  expect(project.git('show', 'HEAD:a.js')).toContain('eslint');
  expect(project.calls().map(({ role }) => role === 'audit')).toEqual([false, true]);
  expect(await project.run('build', '--audit', '--skip-held')).toMatchObject({ outcome: 'complete', iterations: 0 });
});

test('a run that failed is in the inbox, with the command that runs it again', async () => {
  const project = new Project(machine, { tasks: ['one'], files: { broken: '' } });
  const { workflowId } = await project.run('build', '--require-green');
  const [item] = await inboxOf(workflowId);
  expect(item).toMatchObject({ kind: 'run', text: expect.stringContaining('--require-green') });
  project.git('rm', '--quiet', 'broken');
  project.git('commit', '--message', 'Mend');
  expect(await settle(item!, project)).toMatchObject({ exitCode: 0 });
  expect(await kindsOf(workflowId)).toEqual(['landed one']);
});

test('the inbox and usage read what the first release stored', async () => {
  const old = new Machine();
  cpSync('test/histories/0.1.0/home', old.home, { recursive: true });
  const [loop] = readdirSync(join(old.home, 'checkouts'));
  const read = (...path: string[]) => JSON.parse(readFileSync(join(old.home, 'checkouts', loop!, ...path), 'utf8'));
  const [run] = readdirSync(join(old.home, 'checkouts', loop!, 'runs'));
  const { taskFile, tasks } = read('runs', run!, 'build.json').data;
  const checkout = { version: 1, data: { dir: scratch({ [taskFile]: tasks.text }), env: {} } };
  writeFileSync(join(old.home, 'checkouts', loop!, 'checkout.json'), JSON.stringify(checkout));
  const { items } = await old.json(['inbox']);
  expect(items.filter(({ kind }: InboxItem) => kind !== 'landed')).toMatchObject([{ kind: 'set-aside' }]);
  expect(await old.json(['usage', '--days', '3660'])).toMatchObject({ costUsd: 0.4, projects: [{ costUsd: 0.4 }] });
});
