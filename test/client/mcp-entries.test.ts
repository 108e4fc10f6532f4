import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { addMcpEntries } from '../../src/service/local/init/mcp-entries.js';
import { scratch } from '../support/scratch.js';

function addTo(agent, path, text) {
  const dir = scratch({ [path]: text });
  const [{ said }] = addMcpEntries(dir, [agent]);
  return { dir, said, saved: readFileSync(join(dir, path), 'utf8') };
}

test('Only installed agents get an entry, and all three do where none is installed', () => {
  expect(addMcpEntries(scratch(), ['gemini', 'opencode']).map(({ path }) => path)).toEqual(['opencode.json']);
  expect(addMcpEntries(scratch(), [])).toHaveLength(3);
});

test('Comments, tabs, line ends and a byte order mark stay', () => {
  const text = '\uFEFF{\r\n\t// mine\r\n\t"model": "m",\r\n}\r\n';
  const { dir, saved } = addTo('opencode', 'opencode.jsonc', text);
  expect(saved).toMatch(/^\uFEFF\{\r\n\t\/\/ mine\r\n\t"model": "m",\r\n\t"mcp"/);
  expect(saved).not.toMatch(/[^\r]\n/);
  expect(parseJsonc(saved.slice(1)).mcp['ralph-client']).toEqual({ type: 'local', command: ['ralph-client', 'mcp'] });
  expect(readdirSync(dir)).toEqual(['opencode.jsonc']);
});

test("Codex's table goes after a last line that has no line end", () => {
  const { saved } = addTo('codex', '.codex/config.toml', '# mine\n[mcp_servers.db]\ncommand = "db"');
  expect(parseToml(saved).mcp_servers).toMatchObject({ db: { command: 'db' }, 'ralph-client': { args: ['mcp'] } });
});

test.each([
  ['claude', '.mcp.json', '{"mcpServers":{"ralph-client":{"command":"mine"}}}'],
  ['codex', '.codex/config.toml', '[mcp_servers."ralph-client"]\ncommand = "mine"\n'],
])("An entry of the user's for %s is kept", (agent, path, text) => {
  expect(addTo(agent, path, text)).toMatchObject({ saved: text, said: `Kept ${path}` });
});

test.each([
  ['claude', '.mcp.json', '{"mcpServers": {'],
  ['claude', '.mcp.json', '[]'],
  ['claude', '.mcp.json', '{"mcpServers": 3}'],
  ['codex', '.codex/config.toml', 'model = '],
  ['codex', '.codex/config.toml', 'mcp_servers = { db = { command = "db" } }'],
])('A file that cannot take the entry is kept, and the entry is shown: %s %s %s', (agent, path, text) => {
  expect(addTo(agent, path, text)).toMatchObject({
    saved: text,
    said: expect.stringMatching(/yourself:[^]*ralph-client/),
  });
});
