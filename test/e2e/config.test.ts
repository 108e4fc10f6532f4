import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import type { Files } from '../support/scratch.js';

const machine = Machine.shared();
const folder = (files: Files, env = {}): Project => new Project(machine, { files, env, git: false, agent: null });

test('Each value comes with its source', async () => {
  const project = folder(
    {
      'ralph.toml': 'model = "a"\ncooldown = 90.5\nmax-cost = 1\n[prompt-overrides.plan]\nmodel = "b"\n',
      'ralph-local.toml': 'max-cost = 2\n',
      '.env': 'RALPH_ITERATIONS=4\n',
    },
    { MAX_NO_PROGRESS: '9' },
  );
  expect(await project.json('config', '--afk')).toMatchObject({
    settings: {
      model: { value: 'a', source: 'ralph.toml:1' },
      cooldown: { value: '90.5s', source: 'ralph.toml:2' },
      'max-cost': { value: 2, source: 'ralph-local.toml:1' },
      'max-iterations': { value: 4, source: '.env: RALPH_ITERATIONS' },
      'max-no-progress': { value: 9, source: 'MAX_NO_PROGRESS' },
      dangerous: { value: true, source: '--dangerous' },
      'agent-timeout': { value: '1h', source: 'default' },
    },
    promptOverrides: { plan: { model: 'b' } },
  });
  expect((await project.cli(['config'])).stdout).toMatch(
    /max-cost +2 +ralph-local\.toml:1\n[^]*prompt plan.*\n +model +b/,
  );
});

test.each([[[]], [['--json']]])('No secret is printed with %j', async (format) => {
  const toml = `notify-url = "https://hooks.example.com/sesame-1"
agent-cmd = "API_KEY=sesame-2 agent --token='sesame-3'"
validate = ["curl -u sesame-4 localhost"]
[env]
SHORT = "xq"
`;
  const project = folder({ 'ralph.toml': toml }, { RALPH_KEY: 'sesame-5', MY_PASSWORD: 'sesame-4' });
  const { stdout } = await project.cli(['config', ...format]);
  expect(stdout).toMatch(/API_KEY=\*\*\* agent[^]*SHORT/);
  expect(stdout).not.toMatch(/sesame|xq/);
});

test('An unknown key is named with its line and the nearest valid key', async () => {
  const { exitCode, stderr } = await folder({ 'ralph.toml': '\nmax-cots = 1' }).cli(['config']);
  expect([exitCode, stderr]).toEqual([2, 'error: ralph.toml:2: unknown key "max-cots"; did you mean "max-cost"?']);
});
