// The official SDK's client, on the built `ralph-client mcp`.
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLI } from './machine.js';
import type { Project } from './project.js';
import { atEnd } from './scratch.js';

export const PROTOCOLS = ['2025-11-25', '2026-07-28'] as const;

export async function mcpIn(
  project: Project,
  protocol: (typeof PROTOCOLS)[number],
  { flags = [] as string[], env = {} } = {},
) {
  const mode = protocol === '2025-11-25' ? 'legacy' : { pin: protocol };
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  const server = {
    command: process.execPath,
    args: [CLI, 'mcp', ...flags],
    cwd: project.dir,
    stderr: 'ignore' as const,
  };
  await client.connect(
    new StdioClientTransport({ ...server, env: { ...project.machine.env, ...project.env, ...env } }),
  );
  atEnd(() => client.close());

  /** The tool's structured answer, or `{ error }` with its text. */
  async function call(name: string, input: Record<string, unknown> = {}) {
    const { content, structuredContent, isError } = await client.callTool(
      { name, arguments: input },
      { timeout: 400_000 },
    );
    const [{ text }] = content as [{ type: 'text'; text: string }];
    return isError ? { error: text } : JSON.parse(JSON.stringify(structuredContent));
  }
  async function waitFor(name: string) {
    for (;;) {
      const standing = await call('wait', { name });
      if (!standing.isUnderWay) return standing;
    }
  }
  return { client, call, waitFor };
}
