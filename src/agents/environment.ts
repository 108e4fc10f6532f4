import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Environment } from './types.js';

export const OWN_LOGIN = "the CLI's own login";

export function inHome(env: Environment, ...path: string[]): string {
  return resolve(env.HOME || homedir(), ...path);
}

const XDG_DEFAULTS = { CONFIG: '.config', CACHE: '.cache', DATA: '.local/share', STATE: '.local/state' };

export function inXdg(env: Environment, kind: keyof typeof XDG_DEFAULTS, name: string): string {
  return inHome(env, env[`XDG_${kind}_HOME`] || XDG_DEFAULTS[kind], name);
}

export function firstSet(env: Environment, ...variables: string[]): string | undefined {
  return variables.find((variable) => env[variable]);
}

/** Names the first of these API keys that is set. */
export function apiKey(env: Environment, ...variables: string[]): string | undefined {
  const variable = firstSet(env, ...variables);
  return variable && `API key from ${variable} (billed per token)`;
}
