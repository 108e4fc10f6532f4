// Finds the cluster for a folder, from its settings and environment. Nothing here loads Temporal's client.
import { packagePath } from '../../host/install.js';
import { RalphError } from '../../loop/errors.js';
import { runtimeStatus } from '../../runtime/state.js';
import { findTarget } from '../../runtime/target.js';
import { resolveSettings } from '../../settings/resolve.js';
import type { Settings } from '../../settings/table.js';
import type { Context, Place } from '../context.js';

/** A mistake elsewhere in ralph.toml must not keep a person from stopping a loop. */
export function connectionSettings({ dir, flags, env }: Place, say: (line: string) => void = () => {}): Settings {
  try {
    return resolveSettings(dir, flags, env).settings;
  } catch (error) {
    if (!(error instanceof RalphError) || flags.config) throw error;
    say(`Going on without the config: ${error.message}`);
    // Our own assets folder is sure to hold no config.
    return resolveSettings(packagePath('assets'), flags, env).settings;
  }
}

/** The address of a cluster that other machines may share: the one that is named, or with a key the local runtime. */
export async function knownCluster({ place }: Context): Promise<string | null> {
  const settings = connectionSettings(place);
  return (await findTarget(settings, place.env))?.address ?? (settings.key ? runtimeStatus().address : null);
}
