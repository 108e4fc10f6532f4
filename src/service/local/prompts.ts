import { findNamedPrompt } from '../../run/agent/prompt-source.js';
import { resolveSettings } from '../../settings/resolve.js';
import type { Place } from '../context.js';

/** Where a project's prompt of that name comes from, or null if it has none. */
export const sourceOfPrompt = ({ dir, flags, env }: Place, name: string): string | null =>
  findNamedPrompt(dir, name, resolveSettings(dir, flags, env).settings, env)?.from ?? null;
