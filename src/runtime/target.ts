// Which Temporal server a command talks to.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { ConnectionOptions } from '@temporalio/client';
import { system } from '../host/system.js';
import { messageOf, UsageError } from '../loop/errors.js';
import type { Settings } from '../settings/table.js';
import { addressOf, isEphemeral, readPorts, runtimePath } from './state.js';

export interface Target {
  address: string;
  namespace: string;
  options: Pick<ConnectionOptions, 'tls' | 'apiKey'> & { metadata?: Record<string, string> };
}

export const LOCAL = 'local';

/** Whether the target is the runtime on this machine, which costs nothing to ask. */
export function isLocal({ address, namespace }: Target): boolean {
  const ports = readPorts();
  return ports !== null && address === addressOf(ports) && namespace === 'default';
}

export const ephemeralLabel = (runtimeDir: string): string => `ephemeral-${basename(runtimeDir)}`;

/** Names a cluster in a run's owner record. A runtime keeps its name when its port changes. */
export function labelOf(target: Target): string {
  if (!isLocal(target)) return `${target.address}/${target.namespace}`;
  return isEphemeral() ? ephemeralLabel(runtimePath()) : LOCAL;
}

export const localTarget = (address: string): Target => ({ address, namespace: 'default', options: {} });

function mayHaveProfile(env: NodeJS.ProcessEnv): boolean {
  const file = join(system.configDir(env), 'temporalio/temporal.toml');
  return Object.keys(env).some((name) => name.startsWith('TEMPORAL_')) || existsSync(file);
}

type Named = Pick<Settings, 'address' | 'namespace'>;

/** The user's own cluster, or null for the local runtime. */
export async function findTarget(settings: Named, env: NodeJS.ProcessEnv): Promise<Target | null> {
  const target = await configuredTarget(settings, env);
  if (!target && settings.namespace && settings.namespace !== 'default')
    throw new UsageError(`The namespace "${settings.namespace}" needs a server. Name one with --address.`);
  return target;
}

async function configuredTarget(settings: Named, env: NodeJS.ProcessEnv): Promise<Target | null> {
  // The library is slow to load, and most commands have no use for it.
  if (!settings.address && !mayHaveProfile(env)) return null;
  const { loadClientConnectConfig } = await import('./profile.js');
  try {
    const { connectionOptions, namespace } = loadClientConnectConfig({
      overrideEnvVars: env as Record<string, string>,
    });
    const { address: configured, ...options } = connectionOptions;
    const address = settings.address ?? configured;
    return address
      ? { address, namespace: settings.namespace ?? namespace ?? 'default', options: options as Target['options'] }
      : null;
  } catch (cause) {
    throw new UsageError(`The Temporal connection settings are not valid: ${messageOf(cause)}`, { cause });
  }
}
