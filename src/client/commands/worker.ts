import { pathToFileURL } from 'node:url';
import { packagePath } from '../../host/install.js';
import { UsageError } from '../../loop/errors.js';
import { findTarget, type Target } from '../../runtime/target.js';
import { poolName, whole } from '../../settings/kinds.js';
import { resolveSettings } from '../../settings/resolve.js';
import { MOST_PARALLEL } from '../../settings/table.js';
import { contextOf } from '../context.js';
import type { Invocation } from '../invocation.js';
import { parseOption } from '../option-values.js';
import { say } from '../terminal.js';

/** Long enough for a server that starts beside it. */
const PATIENCE_MS = 5000;

/** The worker has native code, so it is loaded as installed and not from this bundle. */
const load = <T>(path: string): Promise<T> => import(pathToFileURL(packagePath(path)).href) as Promise<T>;

async function joinPool(invocation: Invocation): Promise<void> {
  const { dir, flags, env, options } = invocation;
  const pool = parseOption('--pool', poolName, options.pool || null);
  const slots = parseOption('--slots', whole(1, MOST_PARALLEL), options.slots ?? 1);
  const resolved = resolveSettings(dir, flags, env);
  const { servePool } = await load<typeof import('../../worker/serve-pool.js')>('dist/worker/serve-pool.js');
  // With no cluster named, this machine lends itself to a pool on its own runtime.
  const reach = async (): Promise<Target> =>
    (await findTarget(resolved.settings, env)) ?? (await contextOf(invocation).connect(invocation)).target;
  await servePool(reach, { pool, slots, resolved, env }, { patienceMs: PATIENCE_MS, say });
}

export async function worker(invocation: Invocation): Promise<void> {
  const { dir, flags, env, options } = invocation;
  if (options.pool !== undefined) return joinPool(invocation);
  if (options.slots !== undefined) throw new UsageError('--slots goes with --pool NAME.');
  const target = await findTarget(resolveSettings(dir, flags, env).settings, env);
  if (!target) {
    throw new UsageError(
      'Name your cluster with --address or TEMPORAL_ADDRESS. The local runtime has its own worker: see `ralph-client runtime up`.',
    );
  }
  const { serve } = await load<typeof import('../../worker/serve.js')>('dist/worker/serve.js');
  await serve(target, { patienceMs: PATIENCE_MS, say });
}
