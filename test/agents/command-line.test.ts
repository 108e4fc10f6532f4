import { describe, expect, test } from '@jest/globals';
import { execaSync } from 'execa';
import { simpleCommands } from '../../src/agents/command-line.js';
import { AGENTS, findAgent } from '../../src/agents/registry.js';
import type { AgentRequest, Permission } from '../../src/agents/types.js';
import { scratch } from '../support/scratch.js';
import { ALL_AGENTS, JSON_AGENTS } from './dialects.js';

const REQUEST: AgentRequest = {
  program: '/bin/the agent',
  promptAsArgument: false,
  prompt: '--help "me" $HOME\nnow',
  cwd: '/project',
  scratchDir: '/scratch',
  env: { HOME: '/home/user' },
  permission: 'edit',
  allowedCommands: ['npm test'],
  extraArgs: [],
};
const BIG_PROMPT = 'é'.repeat(150_000);

const headless = (agent: string, more: Partial<AgentRequest> = {}) =>
  findAgent(agent)!.headless({ ...REQUEST, ...more });

/** The arguments after the program. */
const args = (agent: string, more?: Partial<AgentRequest>): string =>
  headless(agent, more)
    .argv.slice(1)
    .join(' ')
    .replace(REQUEST.prompt, 'PROMPT')
    .replace(/ScheduleWakeup,\S+/, 'UNUSED')
    .replace(/[\da-f-]{36}/, 'ID');

const COMMAND_LINES: Record<string, Record<string, string>> = {
  claude: {
    start: '-p --output-format stream-json --verbose --include-partial-messages --add-dir /scratch',
    read: '--disallowedTools Edit,Write,NotebookEdit,UNUSED --permission-mode default',
    edit: '--disallowedTools UNUSED --settings {"permissions":{"allow":["Bash(npm test)","Bash(npm test *)"]}} --permission-mode acceptEdits',
    all: '--disallowedTools UNUSED --dangerously-skip-permissions',
  },
  opencode: { start: 'run --format json --dir /project --title Ralph', read: '', edit: '', all: '--auto' },
  codex: {
    start: 'exec --json --skip-git-repo-check',
    read: '--sandbox read-only',
    edit: '--sandbox workspace-write --add-dir /scratch',
    all: '--dangerously-bypass-approvals-and-sandbox',
  },
  gemini: {
    start: '--output-format stream-json --skip-trust',
    read: '--approval-mode default --include-directories /scratch',
    edit: '--approval-mode auto_edit --allowed-tools=run_shell_command(npm test) --include-directories /scratch',
    all: '--approval-mode yolo --include-directories /scratch',
  },
  copilot: {
    start: '--output-format json --no-ask-user --session-id ID',
    read: '--deny-tool=write',
    edit: '--allow-tool=write --allow-tool=shell(npm:*) --add-dir /scratch',
    all: '--allow-all',
  },
  cursor: {
    start: '-p --output-format stream-json --trust',
    read: '--mode ask -- PROMPT',
    edit: '-- PROMPT',
    all: '--force -- PROMPT',
  },
};

describe.each(JSON_AGENTS.filter((agent) => findAgent(agent)!.programs.length > 0))('%s', (agent) => {
  test.each(['read', 'edit', 'all'] as const)('has a command line for permission %s', (permission) => {
    const expected = COMMAND_LINES[agent]!;
    const allowedCommands = permission === 'read' ? [] : ['npm test'];
    expect(args(agent, { permission, allowedCommands })).toBe(`${expected.start} ${expected[permission]}`.trim());
  });

  test('runs the given program with the model, then the extra arguments untouched', () => {
    const { argv } = headless(agent, { model: 'm-1', extraArgs: ['--x', 'a b'] });
    const at = argv.indexOf('--model');
    expect([argv[0], ...argv.slice(at, at + 4)]).toEqual(['/bin/the agent', '--model', 'm-1', '--x', 'a b']);
  });

  test('is given a budget only if it takes one', () => {
    expect(args(agent, { budgetUsd: 1.25 }).includes(' 1.25')).toBe(findAgent(agent)!.acceptsBudget);
  });

  test('leaves a 300 KB prompt to stdin', () => {
    expect(args(agent, { prompt: BIG_PROMPT }).length).toBeLessThan(500);
  });

  test('opens its own UI with a prompt that cannot be read as a flag', () => {
    const { argv } = findAgent(agent)!.interactive(REQUEST);
    expect(argv.slice(-2).join(' ').replace(REQUEST.prompt, 'PROMPT')).toMatch(/(^-- | --[\w-]+=)PROMPT$/);
  });

  test('keeps its state under the given home', () => {
    const dirs = findAgent(agent)!.stateDirs(REQUEST.env);
    expect(new Set(dirs.map((dir) => dir.slice(0, 12)))).toEqual(new Set(['/home/user/.']));
  });
});

test.each(ALL_AGENTS.filter((agent) => !findAgent(agent)!.lacksTerminal))(
  '%s says that a prompt is too big for its own UI',
  (agent) => {
    expect(() => findAgent(agent)!.interactive({ ...REQUEST, prompt: BIG_PROMPT })).toThrow(/293 KB, too big/);
  },
);

test.each([
  ['claude', '--agent plan'],
  ['opencode', '--agent plan'],
  ['codex', '--profile plan'],
  ['copilot', '--agent plan'],
  ['cursor', '--mode plan'],
])('%s gets its mode as %s', (agent, expected) => {
  expect(args(agent, { mode: 'plan' })).toContain(expected);
});

test("opencode gets its permissions as rules, on top of the user's own", () => {
  const rules = (permission: Permission) => {
    const { env } = headless('opencode', { permission, env: { OPENCODE_PERMISSION: '{"webfetch":"deny"}' } });
    return JSON.parse(env.OPENCODE_PERMISSION ?? 'null');
  };
  expect(rules('edit')).toMatchObject({
    webfetch: 'deny',
    edit: 'allow',
    bash: { '*': 'deny', 'npm test *': 'allow' },
  });
  expect(rules('read')).toMatchObject({ webfetch: 'deny', edit: 'deny', bash: { '*': 'deny' } });
  expect(rules('read').bash['npm test']).toBe('allow');
  expect(Object.keys(rules('read').bash)).not.toContain('npm test *');
  expect(rules('all')).toBeNull();
});

test.each([
  ['claude', '--effort high'],
  ['opencode', '--variant high'],
  ['codex', '-c model_reasoning_effort=high'],
  ['copilot', '--reasoning-effort high'],
])('%s gets its effort as %s', (agent, expected) => {
  expect([args(agent, { effort: 'high' }), findAgent(agent)!.efforts]).toEqual([
    expect.stringContaining(expected),
    expect.arrayContaining(['high']),
  ]);
});

test.each(ALL_AGENTS)("%s does not inherit the session of an agent's shell, but does inherit its login", (agent) => {
  const outer = { CLAUDECODE: '1', CODEX_SANDBOX: 'a', GEMINI_CLI: '1', OPENCODE: '1', CLAUDE_CODE_OAUTH_TOKEN: 'a' };
  const env = { ...outer, ...headless(agent).env };
  expect(Object.keys(outer).filter((name) => env[name])).toEqual(['CLAUDE_CODE_OAUTH_TOKEN']);
});

test("opencode gets our plugin after the user's own, and a config that is not plain JSON is left alone", () => {
  const config = (OPENCODE_CONFIG_CONTENT: string) =>
    headless('opencode', { permission: 'develop', env: { OPENCODE_CONFIG_CONTENT } }).env.OPENCODE_CONFIG_CONTENT;
  expect(JSON.parse(config('{"plugin":["mine"],"model":"m"}')!)).toEqual({
    model: 'm',
    plugin: ['mine', expect.stringMatching(/^file:/)],
  });
  expect(config('{ // mine\n}')).toBeUndefined();
});

test.each(['codex', 'cursor'])('git under %s refuses to push over the network, unless that is allowed', (agent) => {
  const pushUrl = (allowedCommands: string[]) => {
    const env = { ...headless(agent, { permission: 'develop', allowedCommands }).env, PATH: process.env.PATH };
    const options = { cwd: scratch(), env, extendEnv: false };
    return execaSync(
      'sh',
      ['-c', 'git init -q && git remote add a git@host.invalid:a && git remote get-url --push a'],
      options,
    ).stdout;
  };
  expect([pushUrl([]), pushUrl(['git push'])]).toEqual([expect.stringMatching(/^push-denied/), 'git@host.invalid:a']);
});

test('copilot gets a new session for each scratch folder', () => {
  const session = (scratchDir: string) => headless('copilot', { scratchDir, permission: 'all' }).argv;
  expect(session('/calls/1')).toEqual(session('/calls/1'));
  expect(session('/calls/1')).not.toEqual(session('/calls/2'));
});

describe('a custom command', () => {
  function output(program: string, more: Partial<AgentRequest> = {}): string {
    const { argv, env } = headless('custom', { program, ...more });
    return execaSync(argv[0]!, argv.slice(1), { env: { PATH: '', ...env }, extendEnv: false }).stdout;
  }

  test('runs in a shell that knows the permission, model and mode', () => {
    const program = 'echo $RALPH_AGENT_PERMISSION && echo $RALPH_AGENT_MODEL $RALPH_AGENT_MODE';
    expect(output(program, { permission: 'read', model: 'm-1', mode: 'plan' })).toBe('read\nm-1 plan');
  });

  test('gets extra arguments and the prompt as data, never as code', () => {
    const more = { extraArgs: ['a b', '$(echo no)'], promptAsArgument: true };
    expect(output("printf '[%s]'\n", more)).toBe(`[a b][$(echo no)][${REQUEST.prompt}]`);
  });

  test('may place its arguments itself', () => {
    expect(output(`printf '[%s]' "$1" last`, { promptAsArgument: true, prompt: 'a\0b' })).toBe('[ab][last]');
  });
});

test.each([
  ['npm run lint && npm test || true; npm test', ['npm run lint', 'npm test', 'true']],
  ['pytest 2>&1 | tail -5', ['pytest 2>&1', 'tail -5']],
  [`jest -t 'a|b' "c && d"`, [`jest -t 'a|b' "c && d"`]],
])('%s is split into the commands that a CLI approves', (line, expected) => {
  expect(simpleCommands([line])).toEqual(expected);
});

describe('the credential in use', () => {
  test.each([
    ['claude', 'ANTHROPIC_API_KEY'],
    ['claude', 'CLAUDE_CODE_OAUTH_TOKEN'],
    ['opencode', 'OPENAI_API_KEY'],
    ['codex', 'CODEX_API_KEY'],
    ['gemini', 'GEMINI_API_KEY'],
    ['copilot', 'GH_TOKEN'],
    ['cursor', 'CURSOR_API_KEY'],
  ])('by %s is named as %s, never by its value', (agent, variable) => {
    const { credential } = findAgent(agent)!;
    expect(credential({ [variable]: 'secret' })).toContain(variable);
    expect(credential({ [variable]: 'secret' })).not.toContain('secret');
    expect(credential({ [variable]: '' })).toContain('own login');
  });

  test("by claude is the API key when a subscription's token is set too", () => {
    const env = { ANTHROPIC_API_KEY: 'a', CLAUDE_CODE_OAUTH_TOKEN: 'b' };
    expect(findAgent('claude')!.credential(env)).toBe('API key from ANTHROPIC_API_KEY (billed per token)');
  });
});

test('the registry finds each agent by its name, and no other', () => {
  expect(ALL_AGENTS.map(findAgent)).toEqual(AGENTS);
  expect(findAgent('constructor')).toBeUndefined();
});
