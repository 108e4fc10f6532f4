// Free and named prompts, the completion signal and --dry-run.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { write, type Files } from '../support/scratch.js';

const machine = Machine.shared();
const SIGNAL = '<promise>COMPLETE</promise>';
const FINISH = `echo "${SIGNAL}"`;

describe('a free prompt', () => {
  test('runs until the signal, and its file is read again for each iteration', async () => {
    const agent = `echo $CALL >> work.txt; if [ $CALL = 1 ]; then hold first; else ${FINISH}; fi`;
    const text = (model: string): string => `---\nmodel: ${model}\n---\nTidy with ${model}, pass {{ITERATION}}.\n`;
    const project = new Project(machine, {
      files: { '.ralph/prompts/tidy.md': text('small') },
      agent: `echo "$RALPH_AGENT_MODEL" >> models.txt; ${agent}`,
    });
    const ending = project.run('tidy');
    await project.held('first');
    project.write({ '.ralph/prompts/tidy.md': text('large') });
    project.release('first');

    expect(await ending).toMatchObject({ exitCode: 0, outcome: 'complete', iterations: 2 });
    const openings = project.calls().map(({ prompt }) => prompt.split('\n')[0]);
    expect(openings).toEqual(['Tidy with small, pass 1.', 'Tidy with large, pass 2.']);
    expect(project.read('models.txt')).toBe('small\nlarge\n');
    expect(project.commits()).toHaveLength(2);
  });

  test('does not end on a signal that is mentioned, quoted, fenced or echoed with the prompt', async () => {
    const agent = `echo $CALL >> work.txt
      case $CALL in
        1) echo "I will say ${SIGNAL} when I am done.";;
        2) echo "> ${SIGNAL}";;
        3) printf '~~~\\n${SIGNAL}\\n~~~\\n';;
        4) cat "$PROMPT";;
        5) sed 's/^/  /' "$PROMPT";;
        6) cat "$PROMPT"; ${FINISH};;
      esac`;
    const project = new Project(machine, { agent });
    const prompt = 'Tidy up. When all is done, print this line:\n<COMPLETION_SIGNAL>';
    expect(await project.start('--prompt', prompt)).toMatchObject({ exitCode: 0, iterations: 6 });
    expect(project.calls()[0]!.prompt).toContain(`this line:\n${SIGNAL}`);
  });

  test("does not end on a signal in a tool's output", async () => {
    const toolResult = {
      type: 'user',
      message: { content: [{ type: 'tool_result', tool_use_id: 't', content: SIGNAL }] },
    };
    const agent = `echo $CALL >> work.txt; echo '${JSON.stringify(toolResult)}'
      if [ $CALL = 1 ]; then bill 0.1 "More to do."; else bill 0.1 "${SIGNAL}"; fi`;
    const result = await new Project(machine, { agent }).start('--prompt', 'Tidy up.', '--agent-output', 'claude');
    expect(result).toMatchObject({ exitCode: 0, iterations: 2 });
  });

  test('comes whole from stdin at 300 KB, and ends on a phrase of your own', async () => {
    const agent = 'echo $CALL >> work.txt; if [ $CALL = 1 ]; then echo NOT DONE; else echo DONE; fi';
    const project = new Project(machine, { agent });
    const input = 'Tidy up the shelves.\n'.repeat(15_000);
    const { exitCode } = await project.cli(['start', '-', '--completion-phrase', 'DONE'], { input });
    expect(exitCode).toBe(0);
    expect(project.calls().map(({ prompt }) => prompt.startsWith(input))).toEqual([true, true]);
  });

  test('does not end a plan that has open tasks, whatever the agent says', async () => {
    const files = { 'PROMPT_build.md': 'Our own way.' };
    const project = new Project(machine, { tasks: ['one', 'two'], files, agent: `work; tick; ${FINISH}` });
    expect(await project.run('build')).toMatchObject({ exitCode: 0, tasks: { done: 2 } });
    expect(project.calls()[1]!.prompt).toMatch(/^Our own way\.\n\n## Your task\n\ntwo/);
  });
});

describe('--dry-run', () => {
  const idle = new Machine();
  write(idle.env.HOME!, { '.ralph/mine.md': 'From my home.' });

  test('prints the command line, the checks and the prompt, and starts nothing', async () => {
    const project = new Project(idle, { tasks: ['one'], agent: null, env: { MY_API_KEY: 'a-long-secret-value' } });
    await idle.standIn('claude', 'touch called');
    const args = ['--model', 'opus', '--agent-arg', 'a-long-secret-value', '--dry-run'];
    const { exitCode, stdout } = await project.cli(['start', 'build', ...args]);
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(/^Command: \S*claude .*--model opus.*\nChecks: sh check.sh\nPrompt:[^]*## Your task\n\none/);
    expect(stdout).not.toMatch(/a-long-secret-value|\{\{/);
    expect(project.git('status', '--porcelain')).toBe('');
    expect([existsSync(join(idle.home, 'checkouts')), idle.processes()]).toEqual([false, []]);
  });

  test('an unedited copy of the build prompt still needs a task file', async () => {
    const files = { '.ralph/prompts/build.md': readFileSync(new URL('../../prompts/build.md', import.meta.url)) };
    const result = await new Project(idle, { files }).start('build', '--dry-run');
    expect(result).toEqual({ exitCode: 1, stderr: expect.stringContaining('No task file was found') });
  });

  const plan = { 'PLAN.md': '- [ ] T1: Print {{SCOPE}}\n' };
  test.each<[string, string[], Files, RegExp]>([
    ['a file', ['-p', 'a.md'], { 'a.md': '\uFEFF---\r\nmodel: x\r\n---\r\nFrom a file.' }, /^From a file\./],
    ['a file with CR line ends', ['-p', 'a.md'], { 'a.md': '---\rmodel: x\r---\rFrom a file.' }, /^From a file\./],
    ["the user's folder", ['mine'], {}, /^From my home\./],
    ["the project's folder first", ['mine'], { '.ralph/prompts/mine.md': 'From here.' }, /^From here\./],
    ['--prompts-dir', ['mine', '--prompts-dir', 'p'], { 'p/mine.md': 'From p.' }, /^From p\./],
    ['PROMPT_plan.md', ['plan'], { 'PROMPT_plan.md': 'Plan so.' }, /^Plan so\./],
    ['kernel plus project', ['build'], { ...plan, 'ralph/KERNEL.md': 'K', 'ralph/PROJECT.md': 'P' }, /^K\n\nP\n/],
    [
      'placeholders, filled once',
      ['build', 'the till'],
      { ...plan, 'ralph-prompt.md': '{{TASK_ID}} {{ TASK_TITLE }} {{TASK_FILE}} {{SCOPE}} {{OTHER}}' },
      /^T1 Print \{\{SCOPE\}\} PLAN\.md the till \{\{OTHER\}\}\n/,
    ],
    [
      'the idea, after --clear',
      ['specs', 'a bakery', '--clear'],
      { 'SPECS_INTERVIEW.md': '## Ralph\n\nOld?\n' },
      /# Specs interview\n\n## You\n\na bakery\n/,
    ],
  ])('shows the prompt from %s', async (_, args, files, expected) => {
    const project = new Project(idle, { files });
    expect((await project.json('start', ...args, '--dry-run')).prompt).toMatch(expected);
    expect(project.git('status', '--porcelain')).toBe('');
  });

  test.each<[string[], Files, RegExp]>([
    [['tidi'], { '.ralph/prompts/tidy.md': 'Tidy.' }, /did you mean "tidy"/],
    [['docter'], {}, /did you mean "doctor"/],
    [['nonsense'], {}, /--help/],
    [['Fix the tests'], {}, /--prompt/],
    [['-p', 'gone.md'], {}, /gone\.md does not exist/],
    [['-p', 'a.md'], { 'a.md': '\n' }, /a\.md is empty/],
    [['-p', 'a.md'], { 'a.md': '---\nmodel: [\n---\nText' }, /a\.md:\d: the front matter/],
    [['build', '--clear'], plan, /--clear .*start specs/],
  ])('refuses %j with %j', async (args, files, message) => {
    const result = await new Project(idle, { files }).start(...args, '--dry-run');
    expect(result).toEqual({ exitCode: 2, stderr: expect.stringMatching(message) });
  });
});
