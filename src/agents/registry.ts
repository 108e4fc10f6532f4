import { acp } from './acp.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { copilot } from './copilot.js';
import { cursor } from './cursor.js';
import { custom } from './custom.js';
import { gemini } from './gemini.js';
import { unnested } from './nesting.js';
import { opencode } from './opencode.js';
import type { AgentAdapter } from './types.js';

/** In order of preference: with no agent named, the first one installed is used. */
export const AGENTS: readonly AgentAdapter[] = [claude, opencode, codex, gemini, copilot, cursor, custom, acp].map(
  unnested,
);

export function findAgent(name: string): AgentAdapter | undefined {
  return AGENTS.find((adapter) => adapter.name === name);
}
