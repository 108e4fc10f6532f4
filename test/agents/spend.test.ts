import { describe, expect, test } from '@jest/globals';
import { priceRequest, priceTotal } from '../../src/agents/prices.js';
import { findAgent } from '../../src/agents/registry.js';
import { canPrice } from '../../src/agents/transcript.js';
import { NO_TOKENS } from '../../src/loop/spend.js';
import { fixture, NOW, open, replay } from './replay.js';

const TOKENS = { input: 10_000, cacheRead: 2000, cacheWrite: 0, output: 500 };
const WITH_WRITES = { ...TOKENS, cacheWrite: 300 };
const usd = (amount: number) => expect.closeTo(amount, 8);

describe('a finished call', () => {
  test.each([
    ['claude', undefined, WITH_WRITES, 0.039225, 'reported'],
    ['opencode', undefined, WITH_WRITES, 0.039225, 'reported'],
    ['codex', 'gpt-4.1', TOKENS, 0.025, 'estimated'],
    ['codex', 'my-own-model', TOKENS, 0, 'unknown'],
    ['gemini', undefined, TOKENS, 0.01775, 'estimated'],
    ['cursor', undefined, TOKENS, 0.01775, 'estimated'],
    ['copilot', 'gpt-4.1', NO_TOKENS, 0, 'unknown'],
  ])('of %s with model %s is counted from stdout', (agent, model, tokens, costUsd, costBasis) => {
    const report = replay(agent, fixture(`${agent}/success.jsonl`), { model });
    expect(report).toMatchObject({ tokens, costUsd: usd(costUsd), costBasis });
  });

  test('of a custom command has an unknown cost', () => {
    expect(replay('custom', ['Done.'])).toMatchObject({ tokens: NO_TOKENS, costUsd: 0, costBasis: 'unknown' });
  });

  test('of opencode with a model it has no price for is unknown, not free', () => {
    expect(replay('opencode', fixture('opencode/custom-provider.jsonl'))).toMatchObject({ costBasis: 'unknown' });
  });

  test("of claude includes its subagents' requests", () => {
    const report = replay('claude', fixture('claude/subagent-partial.jsonl'));
    expect(report).toMatchObject({ tokens: WITH_WRITES, costUsd: usd(0.039225) });
  });

  test('of claude with two results costs what the last one says', () => {
    expect(replay('claude', fixture('claude/background-finishes.jsonl')).costUsd).toEqual(usd(0.023535));
  });
});

test('a claude call that was killed is priced from its stream, each request once', () => {
  expect(replay('claude', fixture('claude/sigterm-partial.jsonl'), { exitCode: 143 })).toMatchObject({
    tokens: { input: 3000, cacheRead: 600, cacheWrite: 90, output: 150 },
    costUsd: usd(0.0117675),
    costBasis: 'estimated',
  });
});

describe.each([
  {
    agent: 'codex',
    log: { dir: '/home/user/.codex/sessions', suffix: '-01a2ae3f-6cba-7cd1-808c-aab5dec1d554.jsonl' },
    record: (id: string) => ({
      type: 'token_usage_record',
      payload: {
        response_id: id,
        model: 'gpt-4.1',
        usage: { input_tokens: 6000, cached_input_tokens: 1000, output_tokens: 250 },
      },
    }),
    costUsd: 0.025,
  },
  {
    agent: 'gemini',
    log: { dir: '/home/user/.gemini/tmp', suffix: '-b2bfbe04.jsonl' },
    record: (id: string) => ({
      id,
      model: 'gemini-2.5-pro',
      tokens: { input: 6000, cached: 1000, output: 200, thoughts: 50, total: 6250 },
    }),
    costUsd: 0.01775,
  },
  {
    agent: 'copilot',
    log: { dir: '/home/user/.copilot/session-state/SESSION', suffix: 'events.jsonl' },
    record: (id: string) => ({
      type: 'session.usage_record',
      id,
      data: { usage: { model: 'gpt-4.1', inputTokens: 6000, cacheReadTokens: 1000, outputTokens: 250 } },
    }),
    costUsd: 0.025,
  },
])("$agent's usage log", ({ agent, log, record, costUsd }) => {
  const lines = fixture(`${agent}/success.jsonl`);
  const usage = [record('a'), record('a'), '{"broken', record('b')];
  const expected = { tokens: TOKENS, costUsd: usd(costUsd), costBasis: 'estimated' };

  test('is known from the first line', () => {
    const transcript = open(agent);
    transcript.push(lines[0]!);
    const { dir, suffix } = transcript.usageLog()!;
    expect({ dir: dir.replace(/[\da-f-]{36}$/, 'SESSION'), suffix }).toEqual(log);
  });

  test('gives the spend of a killed call', () => {
    expect(replay(agent, lines.slice(0, -1), { usage, exitCode: 137 })).toMatchObject(expected);
  });

  test('is not added to the totals on stdout', () => {
    expect(replay(agent, lines, { usage })).toMatchObject(expected);
  });
});

describe('prices', () => {
  test.each(['claude-sonnet-4-6', 'anthropic/claude-sonnet-4-6', 'us.anthropic.claude-sonnet-4-6'])(
    'are found for %s',
    (model) => {
      expect(priceRequest(model, WITH_WRITES, NOW)).toEqual(usd(0.039225));
    },
  );

  test.each(['', 'my-own-model'])('are not made up for "%s"', (model) => {
    expect(priceRequest(model, TOKENS, NOW)).toBeNull();
  });

  test('are higher for one long request, but not for a total of short ones', () => {
    const million = { ...NO_TOKENS, input: 1_000_000 };
    expect(priceRequest('gemini-2.5-pro', million, NOW)).toEqual(usd(2.5));
    expect(priceTotal('gemini-2.5-pro', million, NOW)).toEqual(usd(1.25));
  });

  test.each([
    ['claude', 'my-own-model', true],
    ['codex', undefined, true],
    ['codex', 'gpt-4.1', true],
    ['codex', 'my-own-model', false],
    ['gemini', 'flash', true],
    ['cursor', 'gpt-4.1', false],
    ['custom', undefined, false],
  ])('let a cost cap hold for %s with model %s: %s', (agent, model, expected) => {
    expect(canPrice(findAgent(agent)!, model)).toBe(expected);
  });
});
