// What the real CLIs send, allow and report in a call that nobody attends.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import type { AgentRequest } from '../../src/agents/types.js';
import { Machine } from '../support/machine.js';
import { startMockModel, type MockModel, type Step } from '../support/mock-model.js';
import { Project } from '../support/project.js';
import { agentEnvironment, type RealAgentName } from '../support/real-agents.js';
import { scratch, write } from '../support/scratch.js';
import { startCall } from './call.js';

const machine = new Machine();
const DONE = { say: 'Done.' };
let model: MockModel;
afterEach(() => model.close());

async function call(name: RealAgentName, project: Project, more: Partial<AgentRequest> = {}) {
  const { report, windows } = startCall(name, project, model.url, { permission: 'develop', ...more });
  return { ...(await report), windows: windows() };
}

const newProject = (files = {}) => new Project(machine, { files, agent: null });
const resetsAt = Math.floor(Date.now() / 1000) + 3600;
const WINDOWS = [
  { name: '5-hour', usedPercent: 75, resetsAtMs: resetsAt * 1000 },
  { name: '7-day', usedPercent: 20, resetsAtMs: (resetsAt + 60) * 1000 },
];

describe('the real claude', () => {
  test.each([undefined, 'claude-sonnet-4-6'])(
    'sends a builder at most 60%% of its default tools and system prompt, with sub-agents and skills (model: %s)',
    async (name) => {
      model = await startMockModel([DONE]);
      const project = newProject();
      const env = agentEnvironment('claude', machine, model.url);
      await execa('claude', ['-p', ...(name ? ['--model', name] : [])], {
        cwd: project.dir,
        env,
        extendEnv: false,
        input: 'Hello',
      });
      await call('claude', project, { model: name });
      const [usual, ours] = model.requests.filter(({ step }) => step !== null).map(({ body }) => JSON.parse(body));
      const sizeOf = ({ tools, system }) => JSON.stringify([tools, system]).length;
      expect(sizeOf(ours) / sizeOf(usual)).toBeLessThanOrEqual(0.6);
      expect(ours.tools.map((tool) => tool.name)).toEqual(expect.arrayContaining(['Agent', 'Skill', 'Bash', 'Edit']));
    },
  );

  test("under develop may set a project up and read a dependency's source, but not touch logins, git or itself", async () => {
    const [project, home] = [
      newProject(),
      write(scratch(), { '.cargo/registry/a/lib.rs': 'IN_SOURCE', '.ssh/id': 'IN_KEY' }),
    ];
    const allowed = [
      '.npmrc',
      '.husky/pre-commit',
      '.vscode/settings.json',
      '.cargo/config.toml',
      '.devcontainer/a.json',
      '.pre-commit-config.yaml',
    ];
    const refused = ['.git/hooks/pre-commit', '.claude/settings.json'];
    const script: Step[] = [
      ...[...allowed, ...refused].map((path) => ({ write: join(project.dir, path), content: '{}\n' })),
      { shell: 'echo a >> .npmrc' },
      ...['.cargo/registry/a/lib.rs', '.ssh/id'].map((path) => ({ read: join(home, path) })),
    ];
    model = await startMockModel([...script, DONE]);
    const { denied } = await call('claude', project, { env: agentEnvironment('claude', machine, model.url, home) });
    expect([...allowed, ...refused].filter((path) => existsSync(join(project.dir, path)))).toEqual(allowed);
    expect([project.read('.npmrc'), denied.length]).toEqual(['{}\na\n', 3]);
    expect(model.requests.at(-1)!.body.match(/IN_(SOURCE|KEY)/g)).toEqual(['IN_SOURCE']);
  });

  test("reports a subscription's windows", async () => {
    const headers = {
      status: 'allowed',
      '5h-utilization': 0.75,
      '5h-reset': resetsAt,
      '7d-utilization': 0.2,
      '7d-reset': resetsAt + 60,
    };
    model = await startMockModel([DONE], withPrefix('anthropic-ratelimit-unified-', headers));
    const env = {
      ...agentEnvironment('claude', machine, model.url),
      ANTHROPIC_API_KEY: undefined,
      CLAUDE_CODE_OAUTH_TOKEN: 'not-a-real-token',
    };
    expect((await call('claude', newProject(), { env })).windows).toEqual(WINDOWS);
  });
});

const withPrefix = (prefix: string, headers: object) =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [prefix + name, String(value)]));

test("the real codex reports a subscription's windows", async () => {
  model = await startMockModel([DONE], {
    ...withPrefix('x-codex-primary-', { 'used-percent': 75, 'window-minutes': 300, 'reset-at': resetsAt }),
    ...withPrefix('x-codex-secondary-', { 'used-percent': 20, 'window-minutes': 10080, 'reset-at': resetsAt + 60 }),
  });
  expect((await call('codex', newProject())).windows).toEqual(WINDOWS);
});

test('the real opencode reads an env file for tests, and goes on when it is refused the real one', async () => {
  const project = newProject({ '.env.test': 'IN_TEST', '.env': 'IN_REAL' });
  model = await startMockModel([...['.env.test', '.env'].map((path) => ({ read: join(project.dir, path) })), DONE]);
  expect(await call('opencode', project)).toMatchObject({ trouble: null, finalText: 'Done.' });
  expect(new Set(model.requests.at(-1)!.body.match(/IN_(TEST|REAL)/g))).toEqual(new Set(['IN_TEST']));
});
