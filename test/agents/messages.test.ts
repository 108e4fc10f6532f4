import { describe, expect, test } from '@jest/globals';
import { findAgent } from '../../src/agents/registry.js';
import type { TroubleKind } from '../../src/loop/trouble.js';
import { ALL_AGENTS, dialect, JSON_AGENTS } from './dialects.js';
import { fixture, NOW, replay } from './replay.js';

/** Read at 10:00 UTC on 20 April 2026. */
const MESSAGES: [message: string, kind: TroubleKind, reset?: string][] = [
  ["You've hit your limit · resets 5pm (Europe/Vilnius)", 'usage-limit', '2026-04-20T14:00Z'],
  ["You've hit your session limit · resets 5pm (Europe/Vilnius)", 'usage-limit', '2026-04-20T14:00Z'],
  ["You've hit your weekly limit · resets Apr 24, 9am (UTC)", 'usage-limit', '2026-04-24T09:00Z'],
  ["You've hit your 5-hour limit · resets 11:30am", 'usage-limit', '2026-04-20T11:30Z'],
  ['5-hour limit reached ∙ resets 3am', 'usage-limit', '2026-04-21T03:00Z'],
  ["You're out of extra usage · resets Apr 23 at 4pm (America/Sao_Paulo)", 'usage-limit', '2026-04-23T19:00Z'],
  ['Claude AI usage limit reached|1750780800', 'usage-limit', '2025-06-24T16:00Z'],
  [
    "You've hit your usage limit. Upgrade to Pro, or try again in 2 days 17 hours 14 minutes.",
    'usage-limit',
    '2026-04-23T03:14Z',
  ],
  [
    'You’ve hit your usage limit. Upgrade to Pro, or try again at May 20th, 2026 4:03 PM.',
    'usage-limit',
    '2026-05-20T16:03Z',
  ],
  ["You've hit your usage limit.", 'usage-limit'],
  ["You've hit your org's monthly usage limit", 'usage-limit'],
  ['You’ve hit your team’s shared weekly spend limit · ask your admin', 'usage-limit'],
  ['Your organization has reached its monthly spend limit', 'usage-limit'],
  [
    'You have reached your specified API usage limits. You will regain access on 2026-05-01 at 00:00 UTC.',
    'usage-limit',
    '2026-05-01T00:00Z',
  ],
  ['API Error: Request rejected (429) · quota exceeded, try later', 'usage-limit'],
  ['API Error: Request rejected (429) · try later', 'transient'],
  ['API Error: 429 Quota exceeded for requests per minute', 'transient'],
  ['Your usage allocation has been disabled by your admin', 'billing'],
  ['This organization has been disabled.', 'billing'],
  ["Your group's usage limit is set to $0", 'billing'],
  ['Server is temporarily limiting requests (not your usage limit)', 'transient'],
  ['API Error: Server is temporarily limiting requests (not your usage limit) · Rate limited', 'transient'],
  ['API Error: 529', 'transient'],
  ['API Error: Connection closed mid-response. The response above may be incomplete.', 'transient'],
  ['API Error: The socket connection was closed unexpectedly', 'transient'],
  ['API Error: terminated', 'transient'],
  ['API Error: Stream idle timeout - partial response received', 'transient'],
  ['API Error: Rate limit reached', 'transient'],
  ['Invalid API key', 'auth'],
  ['Invalid API key · Please run /login', 'auth'],
  ['OAuth session expired', 'auth'],
  ['401 Unauthorized', 'auth'],
  ['Credit balance is too low', 'billing'],
  ['Quota exceeded. Check your plan and billing details.', 'billing'],
];

const SUMMARIES = [
  'Added rate limiting to the API.',
  'Usage limit reached is now shown in the banner.',
  'The usage limit resets at 5pm, as the spec asks.',
  'The client now prints "You\'ve hit your limit · resets 5pm" and exits.',
  'Invalid API key errors now return 401 Unauthorized.',
  'Quota exceeded responses are retried.',
  'Your account has been disabled is what the login page now says.',
  'Handled API Error: 529 with a back-off.',
];

describe.each(ALL_AGENTS)('%s', (agent) => {
  const { failure, answer, toolOutput, echo } = dialect(agent);

  test.each(MESSAGES)('"%s" is %s, however it arrives', (...[message, kind, reset]) => {
    const reports = [
      replay(agent, failure(message), { exitCode: 1 }),
      replay(agent, failure(message), { exitCode: 0 }),
      replay(agent, answer(message), { exitCode: 0 }),
      replay(agent, [message], { exitCode: 0 }),
      replay(agent, [], { exitCode: 1, stderr: `${message}\n` }),
    ];
    const expected = { kind, message, resetAtMs: reset && Date.parse(reset) };
    expect(reports.map(({ trouble }) => ({ ...trouble, remedy: undefined }))).toEqual(reports.map(() => expected));
  });

  test('names its own way to log in', () => {
    expect(replay(agent, failure('Invalid API key')).trouble?.remedy).toBe(findAgent(agent)!.login);
  });

  test.each(SUMMARIES)('the summary "%s" is no trouble', (summary) => {
    expect(replay(agent, answer(summary)).trouble).toBeNull();
  });

  test('a message in the task, in tool output or on stderr is no trouble', () => {
    const troubles = MESSAGES.map(([message]) => {
      const prompt = `Make the client show this:\n${message}`;
      const lines = [...echo(prompt), ...toolOutput(message), ...answer('Done.')];
      return replay(agent, lines, { prompt, stderr: message }).trouble;
    });
    expect(troubles.filter(Boolean)).toEqual([]);
  });

  test('a limit with its advice on a second line is still a limit', () => {
    const lines = answer("You've hit your usage limit.\nTry again in 2 hours.");
    expect(replay(agent, lines).trouble).toMatchObject({ kind: 'usage-limit', resetAtMs: NOW + 2 * 3_600_000 });
  });

  test("takes the user's own pattern for a usage limit", () => {
    const lines = failure('Seat allowance spent, try again in 2h');
    expect(replay(agent, lines, { exitCode: 1 }).trouble?.kind).toBe('error');
    expect(replay(agent, lines, { exitCode: 1, limitPatterns: ['seat \\w+ spent'] }).trouble).toMatchObject({
      kind: 'usage-limit',
      resetAtMs: NOW + 2 * 3_600_000,
    });
  });

  test('reads a pattern that is no regular expression as plain text', () => {
    const { trouble } = replay(agent, failure('Stop (seats'), { exitCode: 1, limitPatterns: ['', 'stop (seats'] });
    expect(trouble?.kind).toBe('usage-limit');
  });
});

describe.each(JSON_AGENTS)('%s', (agent) => {
  const { failure, answer, toolOutput } = dialect(agent);

  test('is ended early for a long limit or a bad login, and left to retry anything shorter', () => {
    const fatal = (message: string) => replay(agent, failure(message)).fatal?.kind;
    expect(fatal("You've hit your usage limit. Try again in 3 hours.")).toBe('usage-limit');
    expect(fatal('401 Unauthorized')).toBe('auth');
    expect(fatal("You've hit your usage limit. Try again in 20 seconds.")).toBeUndefined();
    expect(fatal('API Error: 529')).toBeUndefined();
  });

  test('a limit in tool output does not explain a crash', () => {
    const { trouble, fatal } = replay(agent, toolOutput("You've hit your limit · resets 5pm"), { exitCode: 1 });
    expect([trouble?.kind, fatal]).toEqual(['error', null]);
  });

  test("the user's pattern does not apply to the summary of finished work", () => {
    const lines = [...toolOutput('ok'), ...answer('Added the seat allowance page.')];
    expect(replay(agent, lines, { limitPatterns: ['seat allowance'] }).trouble).toBeNull();
  });
});

test('a sandbox that cannot start is named, with its remedy', () => {
  const aggregated_output = 'bwrap: No permissions to create a new namespace';
  const item = { type: 'command_execution', command: 'ls', status: 'failed', aggregated_output };
  const codex = replay('codex', [
    { type: 'item.completed', item },
    ...dialect('codex').answer('I cannot run anything.'),
  ]);
  expect(codex.trouble).toMatchObject({ kind: 'setup', remedy: expect.stringContaining('--permission all') });

  const stderr = 'Error: Sandbox mode is enabled but not available on this system.\nVisit the docs.';
  const cursor = replay('cursor', [], { exitCode: 1, stderr });
  expect(cursor.trouble).toMatchObject({ kind: 'setup', remedy: expect.stringContaining('sandbox disable') });
});

describe("claude's rate limit events", () => {
  test("give the reset time, whatever the message's own", () => {
    const { trouble } = replay('claude', fixture('claude/usage-limit.jsonl'), { exitCode: 1 });
    expect(trouble).toMatchObject({ kind: 'usage-limit', resetAtMs: 1798225949_000 });
  });

  test('only warn near the limit', () => {
    const { trouble, events } = replay('claude', fixture('claude/usage-warning.jsonl'));
    expect(trouble).toBeNull();
    expect(events).toContainEqual({ type: 'notice', text: "Close to the plan's usage limit" });
  });

  test.each([
    { status: 'allowed', overageStatus: 'rejected' },
    { status: 'rejected', overageStatus: 'allowed' },
    { status: 'rejected', isUsingOverage: true },
  ])('mean no wait for %j', (info) => {
    const event = { type: 'rate_limit_event', rate_limit_info: { ...info, resetsAt: NOW / 1000 + 7200 } };
    expect(replay('claude', [event]).fatal).toBeNull();
    expect(replay('claude', [event, ...dialect('claude').answer('Done.')]).trouble).toBeNull();
  });
});
