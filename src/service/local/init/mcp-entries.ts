// Tells the agents that people talk to about `ralph-client mcp`, each in its own file in the project.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { applyEdits, modify, parse, type ParseError } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { readUserText, withoutBom } from '../../../host/files.js';
import { writeUserText } from '../../../host/put-files.js';
import { messageOf, RalphError } from '../../../loop/errors.js';
import { createFile } from './files.js';

const SERVER = 'ralph-client';

interface Client {
  /** The first that exists is used, or else the first. */
  files: [string, ...string[]];
  /** The text with the entry, or null if it has one of that name. Throws if it cannot be read. */
  withEntry: (text: string) => string | null;
}

const hasServer = (servers: unknown): boolean => Object.hasOwn(Object(servers) as object, SERVER);
const eolOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

/** Comments and the other entries stay. */
const inJson =
  (key: string, entry: object): Client['withEntry'] =>
  (given) => {
    const text = given.trim() === '' ? '{}\n' : given;
    const errors: ParseError[] = [];
    const config = parse(text, errors, { allowTrailingComma: true }) as Record<string, unknown> | null;
    if (errors.length > 0) throw new RalphError('it is not valid JSON');
    if (hasServer(config?.[key])) return null;
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
    const formattingOptions = { insertSpaces: !indent.startsWith('\t'), tabSize: indent.length, eol: eolOf(text) };
    return applyEdits(text, modify(text, [key, SERVER], entry, { formattingOptions }));
  };

/** Codex gives a server only the variables that are named. A request runs with those that its server has. */
const CODEX_TABLE = `[mcp_servers.${SERVER}]
command = "${SERVER}"
args = ["mcp"]
env_vars = ["RALPH_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "CODEX_HOME", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"]
`;

function inToml(text: string): string | null {
  if (hasServer(parseToml(text).mcp_servers)) return null;
  const gap = text === '' ? '' : text.endsWith('\n') ? '\n' : '\n\n';
  const added = text + (gap + CODEX_TABLE).replaceAll('\n', eolOf(text));
  // A table that was written inline cannot be added to.
  parseToml(added);
  return added;
}

const CLIENTS: Record<string, Client> = {
  claude: { files: ['.mcp.json'], withEntry: inJson('mcpServers', { command: SERVER, args: ['mcp'] }) },
  codex: { files: ['.codex/config.toml'], withEntry: inToml },
  opencode: {
    files: ['opencode.json', 'opencode.jsonc'],
    withEntry: inJson('mcp', { type: 'local', command: [SERVER, 'mcp'] }),
  },
};

export interface Entry {
  path: string;
  isNew: boolean;
  /** What was done, for a person. */
  said: string;
}

function addEntry(dir: string, { files, withEntry }: Client): Entry {
  const path = files.find((file) => existsSync(resolve(dir, file))) ?? files[0];
  if (createFile(dir, path, withEntry('') ?? '')) return { path, isNew: true, said: `Wrote ${path}` };
  try {
    const saved = readUserText(resolve(dir, path));
    if (saved === null) throw new RalphError('it is a link to nothing');
    const text = withoutBom(saved);
    const added = withEntry(text);
    if (added !== null) writeUserText(resolve(dir, path), saved.slice(0, saved.length - text.length) + added);
    return { path, isNew: false, said: added === null ? `Kept ${path}` : `Added to ${path}: the MCP server ${SERVER}` };
  } catch (error) {
    const [why] = messageOf(error).split('\n');
    return {
      path,
      isNew: false,
      said: `Kept ${path}, which could not be added to (${why}). Add this yourself:\n${withEntry('')?.trimEnd()}`,
    };
  }
}

export const mcpClientsAmong = (agents: string[]): string[] => agents.filter((name) => name in CLIENTS);

/** For those of the `installed` agents that have such a file, or for all if none has. */
export function addMcpEntries(dir: string, installed: string[]): Entry[] {
  const names = mcpClientsAmong(installed);
  return Object.entries(CLIENTS).flatMap(([name, client]) =>
    names.length === 0 || names.includes(name) ? addEntry(dir, client) : [],
  );
}
