// Each kind of task file through the built command, and the ways to choose an agent.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { CHECK, planOf, Project } from '../support/project.js';
import { until } from '../support/scratch.js';

const machine = Machine.shared();
const checked = { 'check.sh': CHECK, 'ralph.toml': 'validate = "sh check.sh"\n' };

describe('task files', () => {
  test('a prd.json runs by priority, and its steps go into the prompt and follow the verdict', async () => {
    const story = (id: string, priority: number, passes: boolean): string =>
      `{ "id": "${id}", "title": "story${priority}", "priority": ${priority}, "passes": ${passes}, ` +
      `"steps": [{ "description": "step of ${id}", "passes": ${passes} }] }`;
    const prd = (first: boolean, second: boolean): string =>
      `{ "userStories": [\r\n${story('US-1', 2, first)},\r\n${story('US-2', 1, second)},\r\n] }\r\n`;
    const agent = `cp prd.json "$CONTROL/prd-$CALL"; work; rm -f broken
      [ $CALL = 1 ] && touch broken
      edit "/$RALPH_TASK_ID/s/false/true/g" prd.json`;
    const project = new Project(machine, { files: { ...checked, 'prd.json': prd(false, false) }, agent });

    expect(await project.run('build')).toMatchObject({ exitCode: 0, iterations: 3, tasks: { done: 2 } });
    expect(project.commits()).toEqual(['US-2: story1', 'US-1: story2']);
    expect(project.calls()[0]!.prompt).toMatch(/step of US-2[^]*mark each of its steps/);
    const seenBy = (call: number): string => readFileSync(join(project.control, `prd-${call}`), 'utf8');
    expect([seenBy(2), seenBy(3)]).toEqual([prd(false, false), prd(false, true)]);
    expect(project.git('show', 'HEAD:prd.json')).toBe(prd(true, true).trimEnd());
  });

  test("SpecKit's tasks are found from the branch, and failing tests are accepted from a tests-first task", async () => {
    const tasks = [
      '# Tasks: Loans\n\n## Phase 1: Core\n',
      '- [ ] T001 [P] Write failing tests for loans',
      '- [ ] T002 Implement loans (depends on T001)\n',
      '**Checkpoint**:\n\n- [ ] Loans can be shown\n',
    ].join('\n');
    const project = new Project(machine, {
      files: { ...checked, 'specs/001-books/tasks.md': tasks, 'specs/002-loans/tasks.md': tasks },
      agent: 'work; tick; if [ "$RALPH_TASK_ID" = T001 ]; then touch broken; else rm broken; fi',
    });
    project.git('switch', '--create', '002-loans');

    const result = await project.run('build');
    expect(result).toMatchObject({ exitCode: 0, tasks: { total: 2, done: 2 } });
    expect(result.recent.map(({ verdict, verified }) => [verdict, verified])).toEqual([
      ['done', false],
      ['done', true],
    ]);
    expect(project.read('specs/002-loans/tasks.md')).toBe(tasks.replaceAll('[ ] T', '[x] T'));
    expect(project.read('specs/001-books/tasks.md')).toBe(tasks);
  });

  test('a free-form plan ends only on the signal together with passing checks', async () => {
    const agent = `echo $CALL >> work.txt; rm -f broken
      [ $CALL = 2 ] && touch broken
      [ $CALL = 1 ] || echo "<promise>COMPLETE</promise>"`;
    const plan = '# Plan\n\nFirst we want a catalogue of the books, and after that a way to lend them out.\n';
    const project = new Project(machine, { files: { ...checked, 'PLAN.md': plan }, agent });

    const result = await project.start('build');
    expect(result).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('the agent picks the work') });
    expect(result.recent.map(({ verdict }) => verdict)).toEqual(['progress', 'rejected', 'done']);
  });

  test('a task in terminal colours is not skipped', async () => {
    const plan = '# Plan\n\n- [x] one\n\x1b[33m- [ ]\x1b[0m two\n';
    const project = new Project(machine, {
      files: { 'PLAN.md': plan },
      agent: "work; edit 's/\\[ \\]/[x]/' PLAN.md",
    });
    expect(await project.run('build')).toMatchObject({ exitCode: 0, tasks: { total: 2, done: 2 } });
    expect(project.commits()).toEqual(['two']);
  });

  test('several candidates are listed, and --task-file picks one', async () => {
    const project = new Project(machine, { tasks: ['one'], files: { 'fix_plan.md': planOf('two') } });
    expect(await project.start('build')).toEqual({
      exitCode: 1,
      stderr: expect.stringMatching(/PLAN\.md, fix_plan\.md.*--task-file/),
    });
    expect(await project.start('build', '--task-file', 'fix_plan.md')).toMatchObject({ exitCode: 0 });
    expect(project.commits()).toEqual(['two']);
  });

  test('tasks --json gives the counts, the next task, the checks and the problems', async () => {
    const plan = '- [x] T1: one\n- [ ] T2: two (depends on: T3)\n- [ ] T3: three (depends on: T9)\n';
    const files = { 'PLAN.md': plan, 'AGENTS.md': '## Validation\n\n- `npm test`\n' };
    expect(await new Project(machine, { files }).json('tasks')).toMatchObject({
      file: 'PLAN.md',
      format: 'markdown',
      total: 3,
      done: 1,
      open: 2,
      checks: ['npm test'],
      next: { id: 'T3', title: 'three' },
      problems: [expect.stringMatching(/^PLAN\.md:3: .*T9/)],
    });
  });
});

describe('agents', () => {
  test('--agent-bin names the program, and each --agent-arg reaches it as one argument', async () => {
    const project = new Project(machine, { tasks: ['one'], agent: 'work; tick; bill 0.25' });
    await machine.standIn('wrapper', 'printf "%s\\n" "$@" > "$CONTROL/args"; exec sh "$CONTROL/agent.sh"');
    const flags = ['--agent', 'claude', '--agent-arg=--max-turns', '--agent-arg', '4 $(touch x)'];

    expect(await project.start('build', ...flags, '--agent-bin', './none')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('./none is not an executable file'),
    });
    const result = await project.start('build', ...flags, '--agent-bin', join(machine.bin, 'wrapper'));
    expect(result).toMatchObject({ exitCode: 0, costUsd: 0.25 });
    expect(readFileSync(join(project.control, 'args'), 'utf8')).toMatch(
      /stream-json[^]*\n--max-turns\n4 \$\(touch x\)\n$/,
    );
  });

  test('the fallback agent takes over during a usage limit, with its own model, and hands back', async () => {
    const agent = `echo "\${AS:-custom} $RALPH_AGENT_MODEL" >> "$CONTROL/who"
      if [ $CALL = 1 ]; then
        echo $(($(date +%s) + 8)) > "$CONTROL/reset"
        fail "Claude AI usage limit reached|$(cat "$CONTROL/reset")"
      fi
      [ $CALL = 2 ] && hold fallback
      work; tick; bill 0.1`;
    const project = new Project(machine, { tasks: ['one', 'two'], agent });
    await machine.standIn('limited', 'AS=claude exec sh "$CONTROL/agent.sh"');
    const main = ['--agent', 'claude', '--agent-bin', 'limited', '--model', 'big'];
    const ending = project.run('build', ...main, '--fallback-agent', 'custom', '--fallback-model', 'small');

    await project.held('fallback');
    const read = (name: string): string => readFileSync(join(project.control, name), 'utf8');
    // The loop allows two seconds for the provider's clock.
    await until(() => Date.now() > (Number(read('reset')) + 2) * 1000);
    project.release('fallback');

    expect(await ending).toMatchObject({ exitCode: 0, iterations: 2 });
    expect(read('who')).toBe('claude \ncustom small\nclaude \n');
    expect(project.commits()).toEqual(['one', 'two']);
  });
});
