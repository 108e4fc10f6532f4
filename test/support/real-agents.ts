// The real agent CLIs from .cache/agents, each in a clean environment that knows only the scripted model server.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Tokens } from '../../src/loop/spend.js';
import type { Machine } from './machine.js';
import { scratch, write } from './scratch.js';

const INSTALLS = fileURLToPath(new URL('../../.cache/agents', import.meta.url));
const KEY = 'not-a-real-key';

interface RealAgent {
  model: string;
  /** List prices in USD per million tokens, written out so that costs are not checked against their own source. */
  prices: Tokens;
  setUp(url: string): { env: Record<string, string>; homeFiles?: Record<string, string> };
}

const SONNET_PRICES = { input: 3, cacheRead: 0.3, cacheWrite: 3.75, output: 15 };

export const REAL_AGENTS = {
  claude: {
    model: 'claude-sonnet-4-6',
    prices: SONNET_PRICES,
    setUp: (url) => ({
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        DISABLE_AUTOUPDATER: '1',
        DISABLE_TELEMETRY: '1',
      },
    }),
  },
  opencode: {
    model: 'anthropic/claude-sonnet-4-6',
    prices: SONNET_PRICES,
    setUp: (url) => ({
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { anthropic: { options: { baseURL: `${url}/v1` } } } }),
        ANTHROPIC_API_KEY: KEY,
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
        OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
        npm_config_offline: 'true',
      },
    }),
  },
  codex: {
    model: 'gpt-5.5',
    prices: { input: 5, cacheRead: 0.5, cacheWrite: 0, output: 30 },
    setUp: (url) => ({
      env: { MOCK_API_KEY: KEY },
      homeFiles: {
        '.codex/config.toml': [
          'model_provider = "mock"',
          'check_for_update_on_startup = false',
          'analytics.enabled = false',
          'features.plugins = false',
          '[model_providers.mock]',
          'name = "mock"',
          `base_url = "${url}/v1"`,
          'env_key = "MOCK_API_KEY"',
          'wire_api = "responses"',
        ].join('\n'),
      },
    }),
  },
  gemini: {
    model: 'gemini-2.5-pro',
    prices: { input: 1.25, cacheRead: 0.125, cacheWrite: 0, output: 10 },
    setUp: (url) => ({
      env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY },
      homeFiles: {
        '.gemini/settings.json': JSON.stringify({
          security: { auth: { selectedType: 'gemini-api-key' } },
          privacy: { usageStatisticsEnabled: false },
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        }),
      },
    }),
  },
  copilot: {
    model: 'gpt-4.1',
    prices: { input: 2, cacheRead: 0.5, cacheWrite: 0, output: 8 },
    setUp: (url) => ({
      env: {
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        COPILOT_PROVIDER_API_KEY: KEY,
        // The scripted token counts grow with each request, and would set off a compaction.
        COPILOT_PROVIDER_MAX_PROMPT_TOKENS: '1000000',
        COPILOT_OFFLINE: 'true',
        COPILOT_AUTO_UPDATE: 'false',
      },
    }),
  },
} satisfies Record<string, RealAgent>;

export type RealAgentName = keyof typeof REAL_AGENTS;
export const REAL_AGENT_NAMES = Object.keys(REAL_AGENTS) as RealAgentName[];

export function listPriceUsd(name: RealAgentName, tokens: Tokens): number {
  const { prices } = REAL_AGENTS[name];
  const kinds = Object.keys(prices) as (keyof Tokens)[];
  return kinds.reduce((sum, kind) => sum + (prices[kind] * tokens[kind]) / 1e6, 0);
}

/** The whole environment for one CLI: nothing is inherited, so no real key, login or other install can be reached. */
export function agentEnvironment(
  name: RealAgentName,
  machine: Machine,
  modelUrl: string,
  home = scratch(),
): Record<string, string> {
  const installed = join(INSTALLS, name, 'node_modules', '.bin');
  if (!existsSync(join(installed, name))) throw new Error(`Run: node scripts/install-agents.js ${name}`);
  const agent: RealAgent = REAL_AGENTS[name];
  const { env, homeFiles } = agent.setUp(modelUrl);
  return {
    ...machine.env,
    PATH: [installed, machine.env.PATH].join(delimiter),
    HOME: write(home, homeFiles ?? {}),
    GIT_CONFIG_GLOBAL: join(machine.env.HOME!, '.gitconfig'),
    TMPDIR: scratch(),
    SHELL: '/bin/bash',
    DO_NOT_TRACK: '1',
    ...env,
  };
}
