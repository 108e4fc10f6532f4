// The five older tools' projects run as they are, and their flags and variables keep their meaning.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { Example, installAgents, SOLVE } from '../support/examples.js';
import { Machine } from '../support/machine.js';

const machine = Machine.shared();
beforeAll(() => installAgents(machine));

const COMPLETE = { exitCode: 0, outcome: 'complete', tasks: { open: 0 } };
const SKIPS_PERMISSIONS = '--dangerously-skip-permissions';

describe('Aku Loop', () => {
  test('A number limits the run, --resume carries it on, and the model and logs are as asked', async () => {
    const project = new Example(machine, 'aku-loop');
    const first = await project.type('ANTHROPIC_BASE_URL=http://127.0.0.1:9 build 1 --model sonnet --log-dir logs');
    expect(first).toMatchObject({ exitCode: 3, outcome: 'limit', tasks: { total: 3, done: 2 } });
    expect(first.stderr).toContain('Checks, from AGENTS.md: sh check.sh');
    expect(project.calls()[0]?.prompt).toContain(project.read('PROMPT_build.md'));
    expect(project.called(1).args).toContain('--model sonnet');
    expect(project.called(1).env).toContain('ANTHROPIC_BASE_URL=http://127.0.0.1:9');

    const second = await project.type('build --resume --cooldown 0.1 --log-dir logs --no-log');
    expect(second).toMatchObject({ ...COMPLETE, iterations: 2, costUsd: 0.5 });
    expect(readdirSync(join(project.dir, 'logs'))).toEqual([expect.stringMatching(/\.jsonl$/)]);
    expect(project.commits()).toEqual(['Drop punctuation', 'Join words with hyphens']);
  });

  test('Planning uses PROMPT_plan.md, changes no code and makes no commit', async () => {
    const project = new Example(
      machine,
      'aku-loop',
      'echo "- [ ] Trim hyphens" >>IMPLEMENTATION_PLAN.md; echo d >>slug.sed; echo Planned.',
    );
    expect(await project.type('plan 1')).toMatchObject({ exitCode: 0, iterations: 1 });
    expect(project.calls()[0]?.prompt).toContain(project.read('PROMPT_plan.md'));
    expect(project.git('status', '--porcelain')).toBe(' M IMPLEMENTATION_PLAN.md');
    expect(project.commits()).toEqual([]);
  });

  test('It works without git', async () => {
    expect(await new Example(machine, 'aku-loop', undefined, false).type('build')).toMatchObject(COMPLETE);
  });
});

describe('Ralph Template', () => {
  test('Kernel and project make the prompt, and the total cost counts across runs', async () => {
    const project = new Example(machine, 'ralph-template');
    const first = await project.type('--max 1 --sleep 0 --max-total-cost 5.00 --claude-max-budget 0.40 --dangerous');
    expect(first).toMatchObject({ exitCode: 3, iterations: 1 });
    expect(first.stderr).toContain('Checks, from ralph/PROJECT.md: sh check.sh');
    for (const file of ['KERNEL', 'PROJECT']) {
      expect(project.calls()[0]?.prompt).toContain(project.read(`ralph/${file}.md`)?.trim());
    }
    expect(project.called(1).args).toContain(SKIPS_PERMISSIONS);
    expect(project.called(1).args).toContain('--max-budget-usd 0.4');

    expect(await project.type('RALPH_MAX_TOTAL_COST_USD=0.25 build')).toMatchObject({ exitCode: 3, iterations: 0 });
    expect(await project.type(`RALPH_MAX_ITER=5 --claude-bin ${machine.bin}/claude`)).toMatchObject(COMPLETE);
    expect(project.called(2).args).not.toContain(SKIPS_PERMISSIONS);
    expect(project.commits()).toEqual(['Set the ellipsis', 'Set arrows']);
  });

  test('An agent escalates through ralph/STOP, and a STOP file from before is named', async () => {
    const project = new Example(machine, 'ralph-template', 'echo "ESCALATE: which font?" >ralph/STOP; echo Asked.');
    expect(await project.type('build')).toMatchObject({ exitCode: 5, reason: expect.stringContaining('which font?') });
    project.write({ HALT: '' });
    expect(await project.type('--stop-file HALT')).toEqual({
      exitCode: 1,
      stderr: expect.stringContaining('HALT is left'),
    });
  });

  test.each([
    ['RALPH_MAX_CONSECUTIVE_FAILURES=1 build', 'exit 7', { exitCode: 4, iterations: 1 }],
    [
      'RALPH_MAX_CONSECUTIVE_NO_PROGRESS=1 --completion-phrase FINISHED',
      'echo FINISHED',
      { exitCode: 4, iterations: 1 },
    ],
  ])('With %s, an agent that does `%s` is stuck', async (line, agent, expected) => {
    expect(await new Example(machine, 'ralph-template', agent).type(line)).toMatchObject(expected);
  });

  test('--dry-run calls nothing', async () => {
    const project = new Example(machine, 'ralph-template');
    const { command } = await project.type('RALPH_ALLOW_DANGEROUS=1 --dry-run --model opus');
    expect(command).toEqual(expect.arrayContaining([SKIPS_PERMISSIONS, '--model', 'opus']));
    expect(project.calls()).toEqual([]);
  });
});

describe('Claude-Code-Ralph', () => {
  test('Stories go by priority, with their id in the prompt', async () => {
    const project = new Example(machine, 'claude-code-ralph');
    expect(await project.type('MAX_ITERATIONS=1 --afk')).toMatchObject({ exitCode: 3, tasks: { done: 1 } });
    expect(await project.type('MAX_NO_PROGRESS=5 SLEEP_BETWEEN=0 --afk')).toMatchObject(COMPLETE);
    expect(project.calls().map(({ prompt }) => /story (\S+)/.exec(prompt)?.[1])).toEqual(['MASK-2', 'MASK-1']);
    expect(project.called(1).args).toContain(SKIPS_PERMISSIONS);
    expect(project.read('expected.txt')).toContain('to [email]\npaid [card]');
    expect(project.git('status', '--porcelain')).toBe('');
  });

  test('A story whose work fails the check does not pass', async () => {
    const project = new Example(machine, 'claude-code-ralph', `${SOLVE}\necho d >>mask.sed; echo Done.`);
    expect(await project.type('MAX_ITERATIONS=1 --afk')).toMatchObject({ exitCode: 3, tasks: { done: 0 } });
    expect(project.commits()).toEqual([]);
  });
});

describe('Ralph SpecKit', () => {
  test('The branch picks the tasks, .env sets the defaults, and the promise is only a claim', async () => {
    const project = new Example(machine, 'ralph-speckit', `${SOLVE}\necho "<promise>COMPLETE</promise>"`);
    project.git('switch', '--create', '001-emphasis');
    expect(await project.type('--verbose')).toMatchObject({ exitCode: 3, iterations: 1, tasks: { total: 3, open: 1 } });
    expect(project.calls()[0]).toMatchObject({
      task: 'Convert bold',
      prompt: expect.stringContaining('HTML is full of slashes'),
    });
    expect(project.called(1).env.join('\n')).not.toContain('SITE_TITLE');

    project.write({ 'notes.txt': 'Bold comes before italics.\n' });
    await machine.standIn('my-cli', 'sh "$CONTROL/agent.sh" "$@"');
    const custom = 'RALPH_CUSTOM_AGENT_CMD=my-cli RALPH_PROGRESS_FILE=notes.txt --agent custom -n 5';
    expect(await project.type(custom)).toMatchObject(COMPLETE);
    expect(project.called(2).args).toMatch(/^Do the next task of this feature.*Bold comes before italics/);
    expect(project.read('specs/002-headings/tasks.md')).toContain('[ ] T001');
  });
});

describe('iyaki/ralph', () => {
  test('`run build` follows ralph.toml and its overlay', async () => {
    const project = new Example(machine, 'iyaki-ralph');
    expect(await project.type('-m 1 --env TIDY_STYLE=a=b --env EMPTY= build')).toMatchObject({ exitCode: 3 });
    expect(await project.type('RALPH_MODEL=other/model run build')).toMatchObject(COMPLETE);
    expect(project.called(1).args).toMatch(/^run .*--model anthropic\/claude-sonnet-4-5/);
    expect(project.called(1).args).toContain('--agent build');
    expect(project.called(1).env).toEqual(expect.arrayContaining(['TIDY_STYLE=a=b', 'EMPTY=']));
    expect(project.called(2).args).toContain('--model other/model');
    expect(project.called(2).env).toContain('TIDY_STYLE=plain');
    expect(project.calls()[0]?.prompt).toContain('docs/specs/INDEX.md');
    expect(project.read('logs/ralph.log')?.match(/step_finish/g)).toHaveLength(2);
    expect(project.git('ls-files', 'logs')).toBe('');
  });

  test('A named prompt has its front matter applied, and ends on the completion signal', async () => {
    const project = new Example(machine, 'iyaki-ralph', 'echo "<promise>COMPLETE</promise>"');
    project.write({ 'logs/ralph.log': 'old\n' });
    expect(await project.type('proofread --log-truncate')).toMatchObject({ exitCode: 0, iterations: 1 });
    expect(project.calls()[0]?.prompt).toMatch(/^Proofread .* reply with <promise>COMPLETE<\/promise>\./);
    expect(project.called(1).args).toContain('--model anthropic/claude-haiku-4-5');
    expect(project.read('logs/ralph.log')).toMatch(/^\{/);
  });

  test.each([
    ['plan spacing-rules', /spacing-rules/, 'anthropic/claude-opus-4-5'],
    ['--prompt Inline -p loop-prompts/proofread.md', /^Inline/, 'anthropic/claude-sonnet-4-5'],
    ['-p loop-prompts/proofread.md', /^Proofread/, 'anthropic/claude-haiku-4-5'],
    ['-', /^Piped/, 'anthropic/claude-sonnet-4-5'],
    ['-a claude --agent-mode planner -i spacing.md', /docs\/specs\/spacing\.md/, 'planner'],
    ['-c ./ralph.toml -s docs --no-specs-index run build', /They are in docs\.\n/, 'build'],
  ])('`%s` picks its prompt and settings', async (line, prompt, argument) => {
    expect(await new Example(machine, 'iyaki-ralph').type(`${line} --dry-run`, 'Piped')).toMatchObject({
      prompt: expect.stringMatching(prompt),
      command: expect.arrayContaining([argument]),
    });
  });
});
