import { RalphError } from '../../loop/errors.js';
import { lastEnd, runsOn } from '../../run/store/run-record.js';
import { wasTakenDown } from '../../runtime/state.js';
import { LOCAL } from '../../runtime/target.js';
import type { Input } from '../catalogue.js';
import type { Snapshot } from '../cluster/snapshot.js';
import type { Context } from '../context.js';
import { loopHere, requestNamed } from '../projects/names.js';

export async function status(context: Context, { loop }: Input<'status'>): Promise<Snapshot> {
  const { isAtPlace, place } = context;
  const request = requestNamed(loop);
  const known = request && (await import('../requests/status.js')).statusUnlessRunning(request);
  if (known) return { status: known, live: [], outage: null };
  const here = loop || !isAtPlace || place.flags.address ? null : loopHere(place.dir);
  const end = here && lastEnd(here);
  // A run that has ended here needs no server to say how.
  if (end && end !== 'open') return { status: end.status, live: [], outage: null };
  // A page that someone left open must not bring it back.
  if (!isAtPlace && loop && wasTakenDown() && runsOn(LOCAL, loop).length > 0)
    throw new RalphError('The runtime is down, so this loop waits. Start it with `ralph-client runtime up`.');
  return (await (await import('../cluster/reach.js')).reachLoop(context, loop)).snapshot();
}
