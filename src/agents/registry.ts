import { claude } from './claude.js';
import { custom } from './custom.js';
import type { AgentAdapter } from './types.js';

/** In order of preference: with no agent named, the first one installed is used. */
export const AGENTS: readonly AgentAdapter[] = [claude, custom];

export function findAgent(name: string): AgentAdapter | undefined {
  return AGENTS.find((adapter) => adapter.name === name);
}
