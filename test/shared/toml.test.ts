import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { resolveSettings } from '../../src/settings/resolve.js';

const DIR = fileURLToPath(new URL('../../../shared/task-files/toml', import.meta.url));
const load = (name: string) => resolveSettings(DIR, { config: `iyaki__${name}.toml` }, {}).settings;

test.each([
  ['ralph', { 'agent-mode': 'ralph', 'task-file': 'IMPLEMENTATION_PLAN.md', 'log-file': 'logs/ralph.log' }],
  ['ralph--example', { model: 'gpt-4', 'prompts-dir': '.ralph/prompts', env: { OPENAI_API_KEY: '<redacted>' } }],
  ['reglint', { 'agent-mode': 'ralph', 'no-log': false }],
])('The config of %s loads', (name, expected) => {
  expect(load(name)).toMatchObject({ agent: 'opencode', 'max-iterations': 25, ...expected });
});

test('An agent we lack gets a message that points to the custom agent', () => {
  expect(() => load('specralph')).toThrow(/specralph.toml:\d+: agent must be .*"custom", with agent-cmd.*"oh-my-pi"/);
});

test('A file that is not TOML is refused at its first bad line', () => {
  expect(() => load('skills-update')).toThrow(/^iyaki__skills-update.toml:1: /);
});
