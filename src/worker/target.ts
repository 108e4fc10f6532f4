// Which Temporal server a command talks to.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from '@temporalio/client';
import { messageOf, UsageError } from '../loop/errors.js';
import type { Settings } from '../settings/table.js';
import { readPorts, addressOf } from './runtime/state.js';

export interface Target {
  address: string;
  namespace: string;
  options: Pick<ConnectionOptions, 'tls' | 'apiKey'> & { metadata?: Record<string, string> };
}

export const LOCAL = 'local';

/** Names a cluster in a run's owner record. The local runtime keeps its name when its port changes. */
export function labelOf({ address, namespace }: Target): string {
  const ports = readPorts();
  return ports && address === addressOf(ports) && namespace === 'default' ? LOCAL : `${address}/${namespace}`;
}

export const localTarget = (address: string): Target => ({ address, namespace: 'default', options: {} });

function mayHaveProfile(env: NodeJS.ProcessEnv): boolean {
  const configDir =
    process.platform === 'darwin' ? join(homedir(), 'Library/Application Support') : env.XDG_CONFIG_HOME;
  const file = join(configDir || join(homedir(), '.config'), 'temporalio/temporal.toml');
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
