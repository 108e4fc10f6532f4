import { describe, expect, test } from '@jest/globals';
import { findAgent } from '../../src/agents/registry.js';
import { ALL_AGENTS, dialect, JSON_AGENTS } from './dialects.js';
import { fixture, open, replay } from './replay.js';

const TAG = '<promise>COMPLETE</promise>';
const DONE = `All done. ${TAG}`;
const COMMAND = 'cat hello.txt && echo TOOL_OUTPUT_MARKER | tee shell.txt';

describe.each(JSON_AGENTS)('%s', (agent) => {
  const success = fixture(`${agent}/success.jsonl`);

  test('shows messages and tools in the same words as every other agent', () => {
    expect(replay(agent, success).events).toMatchObject([
      { type: 'text', text: 'Creating the file.' },
      { type: 'tool', action: 'create', target: 'hello.txt' },
      { type: 'text', text: 'Editing it.' },
      { type: 'tool', action: 'edit', target: 'hello.txt' },
      { type: 'text', text: 'Running a command.' },
      { type: 'tool', action: 'run', target: COMMAND },
      { type: 'text', text: DONE },
    ]);
  });

  test('reports the last message and the files touched', () => {
    expect(replay(agent, success)).toMatchObject({
      trouble: null,
      fatal: null,
      finalText: DONE,
      toolCalls: 3,
      files: { read: [], created: ['hello.txt'], edited: ['hello.txt'] },
      denied: [],
    });
  });

  test('reads CRLF line ends the same', () => {
    expect(
      replay(
        agent,
        success.map((line) => `${line}\r`),
      ),
    ).toEqual(replay(agent, success));
  });

  test('names what was denied, which is not a failure of the call', () => {
    const { denied, trouble } = replay(agent, fixture(`${agent}/denied.jsonl`));
    expect(denied).toContainEqual(expect.stringContaining('hello.txt'));
    expect(trouble).toBeNull();
  });

  test('keeps the work of a call that was killed midway, and calls it a failure', () => {
    expect(replay(agent, success.slice(0, -3), { exitCode: 137 })).toMatchObject({
      trouble: { kind: 'error', message: 'ended by SIGKILL' },
      files: { created: ['hello.txt'] },
    });
  });

  test.each([null, 137])('trusts a finished stream when the exit status is %s', (exitCode) => {
    expect(replay(agent, success, { exitCode })).toMatchObject({ trouble: null, finalText: DONE });
  });

  test('does not take exit 0 without any event for success', () => {
    expect(replay(agent, [])).toMatchObject({ trouble: { kind: 'error' }, costBasis: 'unknown' });
  });

  test.each(["error: unknown option '--nope'", "error: unexpected argument '--nope' found", 'Unknown arguments: nope'])(
    'calls "%s" a wrong set-up',
    (message) => {
      expect(replay(agent, [], { exitCode: 1, stderr: `${message}\n\nMore help.` }).trouble).toEqual({
        kind: 'setup',
        message,
        remedy: expect.stringContaining('--agent-arg'),
      });
    },
  );

  test('never takes a tag in tool output for its own words', () => {
    const { toolOutput, answer } = dialect(agent);
    expect(replay(agent, toolOutput(TAG)).finalText).toBe('');
    expect(replay(agent, [...toolOutput(TAG), ...answer('Not yet.')]).finalText).toBe('Not yet.');
  });
});

describe.each(ALL_AGENTS)('%s', (agent) => {
  const { echo, answer } = dialect(agent);
  const prompt = `Do the next task.\n\nWhen all are done, print:\n${TAG}`;

  test('never takes a tag in the echoed prompt for its own words', () => {
    expect(replay(agent, echo(prompt), { prompt }).finalText).toBe('');
    expect(replay(agent, [...echo(prompt), ...answer('Not yet.')], { prompt }).finalText).toBe('Not yet.');
  });

  test('keeps a tag that follows the echoed prompt', () => {
    expect(replay(agent, [...echo(prompt), ...answer(TAG)], { prompt }).finalText).toBe(TAG);
  });

  test('says how to install a program that is missing', () => {
    expect(replay(agent, [], { exitCode: 127, stderr: 'sh: 1: it: not found\n' })).toMatchObject({
      trouble: { kind: 'setup', message: 'sh: 1: it: not found', remedy: findAgent(agent)!.install },
      costUsd: 0,
      costBasis: 'reported',
    });
  });

  test('quotes stderr for a failure it cannot place', () => {
    expect(replay(agent, [], { exitCode: 3, stderr: 'Starting\n\u001b[31mIt broke\u001b[0m\n' }).trouble).toEqual({
      kind: 'error',
      message: 'exit 3: It broke',
    });
  });
});

describe('recorded failures', () => {
  const recorded = JSON_AGENTS.filter((agent) => !['cursor', 'acp'].includes(agent));
  const kinds = {
    auth: 'auth',
    billing: 'billing',
    'bad-model': 'setup',
    'context-too-long': 'context',
    overloaded: 'transient',
  };

  describe.each(recorded)('%s', (agent) => {
    test.each(Object.entries(kinds))('%s is trouble of kind %s', (scenario, kind) => {
      const { trouble } = replay(agent, fixture(`${agent}/${scenario}.jsonl`), { exitCode: 1 });
      expect(trouble?.kind).toBe(kind);
      expect(trouble?.remedy !== undefined).toBe(['auth', 'billing', 'setup'].includes(kind));
    });

    test('an unknown model is named even after exit 0', () => {
      const { trouble } = replay(agent, fixture(`${agent}/bad-model.jsonl`), { model: 'nope' });
      expect(trouble).toMatchObject({ kind: 'setup', remedy: expect.stringContaining('--model (now nope)') });
    });
  });

  test.each(['claude', 'codex', 'gemini'])('%s at a usage limit keeps its work', (agent) => {
    expect(replay(agent, fixture(`${agent}/usage-limit.jsonl`), { exitCode: 1 })).toMatchObject({
      trouble: { kind: 'usage-limit' },
      files: { created: ['hello.txt'] },
    });
  });

  test.each(['claude', 'codex', 'copilot'])('%s is left to get past a rate limit by itself', (agent) => {
    const lines = fixture(`${agent}/rate-limit-recover.jsonl`);
    expect(lines.map((_, index) => replay(agent, lines.slice(0, index)).fatal).filter(Boolean)).toEqual([]);
    expect(replay(agent, lines)).toMatchObject({ trouble: null, finalText: DONE });
  });
});

describe('claude', () => {
  test('is ended at the first 401, which it would retry for minutes', () => {
    const transcript = open('claude');
    for (const line of fixture('claude/auth.jsonl').slice(0, 2)) transcript.push(line);
    expect(transcript.fatal()?.kind).toBe('auth');
    expect(transcript.finish({ exitCode: 143, stderr: '' }).trouble?.kind).toBe('auth');
  });

  test("leaves out a subagent's text but counts its files", () => {
    const { events, files } = replay('claude', fixture('claude/subagent-partial.jsonl'));
    expect(events.filter(({ type }) => type === 'text')).not.toContainEqual(
      expect.objectContaining({ text: expect.stringContaining('SUBAGENT_MARKER') }),
    );
    expect(files.created).toHaveLength(1);
  });

  test('was interrupted, though it exits 0 after SIGINT', () => {
    expect(replay('claude', fixture('claude/sigint.jsonl')).trouble?.message).toBe('interrupted');
  });

  test('stopped itself at its budget', () => {
    expect(replay('claude', fixture('claude/max-budget.jsonl'), { exitCode: 1 }).trouble?.kind).toBe('budget');
  });

  test('names the remedy when it refuses to skip permissions as root', () => {
    const stderr = '--dangerously-skip-permissions cannot be used with root/sudo privileges for security reasons\n';
    expect(replay('claude', [], { exitCode: 1, stderr }).trouble).toMatchObject({
      kind: 'setup',
      remedy: expect.stringContaining('other than root'),
    });
  });
});

describe('opencode', () => {
  test('succeeded after compacting, though it exits 1', () => {
    const { trouble, events } = replay('opencode', fixture('opencode/context-recover.jsonl'), { exitCode: 1 });
    expect(trouble).toBeNull();
    expect(events.filter(({ type }) => type === 'text')).toMatchObject([
      { text: 'Creating the file.' },
      { text: DONE },
    ]);
  });

  test('is ended when it compacts in a loop', () => {
    expect(replay('opencode', fixture('opencode/context-too-long.jsonl')).fatal?.kind).toBe('context');
  });
});

describe('custom', () => {
  const prompt = `Do the next task of the plan.\nWhen all are done, print:\n${TAG}\nThen stop.`;

  test.each([
    ['quoted', prompt.replace(/^/gm, '> ')],
    ['indented', prompt.replace(/^/gm, '    ')],
    ['cut short', prompt.replace('\nThen stop.', '')],
    ['with CRLF', prompt.replaceAll('\n', '\r\n')],
  ])('drops an echo of the prompt that is %s', (_, echo) => {
    expect(replay('custom', [...echo.split('\n'), 'Not yet.'], { prompt }).finalText).toBe('Not yet.');
  });

  test('drops the echo of a prompt larger than the output it keeps', () => {
    const prompt = `${'A line of the plan.\n'.repeat(15_000)}${TAG}`;
    const lines = [...prompt.split('\n'), ...prompt.split('\n'), 'Not yet.'];
    expect(replay('custom', lines, { prompt }).finalText).toBe('Not yet.');
  });

  test('has failed when it is killed, or nobody saw it exit', () => {
    expect(replay('custom', [DONE], { exitCode: 137 }).trouble?.kind).toBe('error');
    expect(replay('custom', [DONE], { exitCode: null }).trouble?.kind).toBe('error');
  });
});
