// When a run ends: its leases are given up, work that came too late is kept, and its refs leave the remote.
import { messageOf } from '../../loop/errors.js';
import { describeHealth, type PoolStatus } from '../../loop/pool.js';
import { gitIn } from '../exec/command.js';
import { keepCommit } from '../git/refs.js';
import { PLAIN_NAME, refPrefixOf } from '../store/paths.js';
import type { Run } from '../store/run.js';
import { listUnsavedRuns } from '../store/unsaved-runs.js';
import { listLeases, readLease, type LeaseRecord } from './lease-record.js';
import { poolLink } from './link.js';
import { poolOf, type Pool } from './pool.js';
import { poolRefOf, poolRefsOf, WORK_REF } from './remote.js';

const describeCall = (lease: LeaseRecord | null): string =>
  lease ? `${lease.host} did on "${lease.title}"` : 'a host did in an earlier run';

/** Also those of earlier runs in this checkout, for which a host may have come back since. */
async function clearRemote(run: Run, { remote }: Pool): Promise<{ late: string[]; notes: string[] }> {
  const { loop } = run.ref;
  const [prefix, unsaved] = [poolRefsOf(loop), listUnsavedRuns(loop)];
  const keeper = { git: gitIn(run, run.record.dir), refPrefix: refPrefixOf(run.ref.run) };
  const [done, late, notes]: [string[], string[], string[]] = [[], [], []];
  for (const { ref, commit } of await remote.list(prefix)) {
    const [ofRun = '', name = ''] = ref.slice(prefix.length).split('/');
    // Its next start still has to collect these.
    if (unsaved.includes(ofRun)) continue;
    done.push(ref);
    if (!name.startsWith(WORK_REF) || ![ofRun, name].every((part) => PLAIN_NAME.test(part))) continue;
    const id = name.slice(WORK_REF.length);
    const lease = readLease({ loop, run: ofRun }, id);
    if (lease?.ending === 'delivered') continue;
    await remote.fetchRef(ref, false);
    const kept = await keepCommit(keeper, `late-${id}`, commit);
    late.push(id);
    notes.push(`The work that ${describeCall(lease)} came too late, and did not land. It is saved on ${kept}.`);
  }
  await remote.remove(done);
  return { late, notes };
}

async function tidyUp(run: Run, pool: Pool): Promise<string[]> {
  const leases = listLeases(run.ref);
  const isUnsaved = listUnsavedRuns(run.ref.loop).includes(run.ref.run);
  const open = leases.filter(({ ending, title }) => ending === null && !(title !== null && isUnsaved));
  await Promise.all(open.map(({ id }) => poolLink().lease(run.ref.loop, id).giveUp()));
  const { late, notes } = await clearRemote(run, pool);
  const missing = leases.filter(({ id, ending }) => ending === 'lost' && !late.includes(id));
  return [
    ...notes,
    ...missing.map((lease) => {
      const ref = poolRefOf(run.ref, `${WORK_REF}${lease.id}`);
      return `The work that ${describeCall(lease)} has not arrived. If that host comes back, it pushes it to ${ref}.`;
    }),
  ];
}

/** Returns the hosts as they stand, and what a person should know. A remote that is away keeps no run from ending. */
export async function closePool(run: Run): Promise<{ pool: PoolStatus; notes: string[] }> {
  const pool = poolOf(run);
  const notes = await tidyUp(run, pool).catch((error: unknown) => [
    `The refs under ${poolRefsOf(run.ref.loop)} stay on the remote until the next run on a pool: ${messageOf(error)}`,
  ]);
  const hosts = (await poolLink().hosts(pool.name, run.ref)) ?? [];
  const leftOut = hosts.flatMap((host) =>
    host.state === 'left-out' ? `${host.name} was ${describeHealth(host)}` : [],
  );
  return { pool: { name: pool.name, hosts }, notes: [...leftOut, ...notes] };
}
