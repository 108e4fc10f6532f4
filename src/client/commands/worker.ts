import { pathToFileURL } from 'node:url';
import { packagePath } from '../../host/install.js';
import { UsageError } from '../../loop/errors.js';
import { resolveSettings } from '../../settings/resolve.js';
import { findTarget } from '../../runtime/target.js';
import type { Invocation } from '../invocation.js';
import { say } from '../terminal.js';

/** Long enough for a server that starts beside it. */
const PATIENCE_MS = 5000;

export async function worker({ dir, flags, env }: Invocation): Promise<void> {
  const target = await findTarget(resolveSettings(dir, flags, env).settings, env);
  if (!target) {
    throw new UsageError(
      'Name your cluster with --address or TEMPORAL_ADDRESS. The local runtime has its own worker: see `ralph-client runtime up`.',
    );
  }
  // The worker has native code, so it is loaded as installed and not from this bundle.
  const { serve } = (await import(
    pathToFileURL(packagePath('dist/worker/serve.js')).href
  )) as typeof import('../../worker/serve.js');
  await serve(target, { patienceMs: PATIENCE_MS, say });
}
