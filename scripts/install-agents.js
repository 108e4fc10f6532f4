// Installs the agent CLIs that test/real-agents runs, at the versions the adapters were checked against.
// Usage: node scripts/install-agents.js [names...]
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const PACKAGES = {
  claude: '@anthropic-ai/claude-code@2.1.358',
  opencode: 'opencode-ai@1.19.5',
  codex: '@openai/codex@0.177.3',
  gemini: '@google/gemini-cli@0.72.0',
  copilot: '@github/copilot@1.0.102',
};
const ROOT = fileURLToPath(new URL('../.cache/agents', import.meta.url));

function install(name) {
  const dir = join(ROOT, name);
  // Written last, so that an interrupted install is tried again.
  const stamp = join(dir, 'installed');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === PACKAGES[name]) {
    console.log(`${PACKAGES[name]} is already installed`);
    return;
  }
  console.log(`Installing ${PACKAGES[name]}`);
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, 'package.json'), '{ "private": true }\n');
  const flags = ['--no-audit', '--no-fund', '--no-package-lock', '--loglevel=error'];
  execFileSync('npm', ['install', '--prefix', dir, ...flags, PACKAGES[name]], { stdio: 'inherit' });
  writeFileSync(stamp, PACKAGES[name]);
}

const known = Object.keys(PACKAGES);
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = names.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`Unknown agent ${unknown.join(', ')}; choose from ${known.join(', ')}`);
  process.exit(2);
}
names.forEach(install);
