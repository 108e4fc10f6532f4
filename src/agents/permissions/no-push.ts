import type { Environment } from '../types.js';

/** Git names this in its error, as a protocol that it does not know. */
export const PUSH_DENIED = 'push-denied-by-ralph';

const REMOTE_PREFIXES = ['https://', 'http://', 'ssh://', 'git://', 'git@'];

/**
 * For a CLI that cannot deny a command: makes git refuse to push over the network, unless the user allows that.
 * Pushes to a folder still work, because a project's own tests may make them.
 */
export function noPushEnv(env: Environment, allowedCommands: string[]): Environment {
  if (allowedCommands.some((command) => /^git( push\b|$)/.test(command))) return {};
  const rules = REMOTE_PREFIXES.map((prefix) => `'url.${PUSH_DENIED}://.pushInsteadOf=${prefix}'`);
  return { GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS, ...rules].filter(Boolean).join(' ') };
}
