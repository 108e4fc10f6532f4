// In the command's bundle the build replaces this file with its value, so that settings load without any adapter.
import { AGENTS } from '../agents/registry.js';

export const AGENT_NAMES = AGENTS.map(({ name }) => name);
