// The hosts of a pool, as their heartbeats show them.
import type { Client, WorkflowExecutionDescription } from '@temporalio/client';
import * as z from 'zod/mini';
import { isStarted, lastHeartbeatOf } from '../../activities/pending.js';
import { describeOpen } from '../../activities/running.js';
import type { Schema } from '../../host/records.js';
import type { RunRef } from '../../loop/facts.js';
import { POOL_NAME, type HostReport, type PoolHost } from '../../loop/pool.js';
import { boolean, maybeText, number, text } from '../../run/store/fact-schemas.js';
import { WORKFLOWS } from '../../workflows/messages.js';

/** A view asks several times a second, and so does each lane that waits. */
const FRESH_MS = 2000;
/** A host that was switched off does not say that it has left. */
const FORGOTTEN_MS = 3600_000;

const reportSchema: Schema<HostReport> = z.object({
  slots: number,
  busy: number,
  isDraining: boolean,
  runs: z.array(
    z.object({
      loop: text,
      run: text,
      state: z.enum(['proving', 'ready', 'limited', 'left-out']),
      reason: maybeText,
      until: z.optional(z.iso.datetime()),
    }),
  ),
});

interface Heard extends HostReport {
  name: string;
  isSilent: boolean;
}

export const hostWorkflowId = (pool: string, host: string): string => `pool/${pool}/${host}`;

const msOf = (time?: { seconds?: unknown; nanos?: number | null } | null): number =>
  Number(time?.seconds ?? 0) * 1000 + (time?.nanos ?? 0) / 1e6;

function heardIn({ workflowId, raw }: WorkflowExecutionDescription): Heard | [] {
  const [activity] = raw.pendingActivities ?? [];
  if (!activity) return [];
  const report = reportSchema.safeParse(lastHeartbeatOf(activity)).data;
  const heardAtMs = msOf(activity.lastHeartbeatTime);
  if (!report || Date.now() - heardAtMs > FORGOTTEN_MS) return [];
  // A frozen host's open poll takes the next attempt, which then counts as started.
  const isSilent = !isStarted(activity) || heardAtMs <= msOf(activity.lastStartedTime);
  return { ...report, name: workflowId.split('/').at(-1) ?? '', isSilent };
}

async function listen(client: Client, pool: string): Promise<Heard[]> {
  if (!POOL_NAME.test(pool)) return [];
  const query = `WorkflowType = '${WORKFLOWS.host}' AND ExecutionStatus = 'Running'`;
  const described: Promise<WorkflowExecutionDescription | null>[] = [];
  const ids: string[] = [];
  for await (const { workflowId } of client.workflow.list({ query })) ids.push(workflowId);
  for (const id of ids.sort()) if (id.startsWith(hostWorkflowId(pool, ''))) described.push(describeOpen(client, id));
  return (await Promise.all(described)).flatMap((each) => (each ? heardIn(each) : []));
}

const recent = new WeakMap<Client, Map<string, { atMs: number; heard: Promise<Heard[]> }>>();

function heardLately(client: Client, pool: string): Promise<Heard[]> {
  const byPool = recent.get(client) ?? new Map<string, { atMs: number; heard: Promise<Heard[]> }>();
  const known = byPool.get(pool);
  if (known && Date.now() - known.atMs < FRESH_MS) return known.heard;
  const heard = listen(client, pool);
  recent.set(client, byPool.set(pool, { atMs: Date.now(), heard }));
  return heard;
}

export async function listHosts(client: Client, pool: string, ref: RunRef): Promise<PoolHost[]> {
  return (await heardLately(client, pool)).map(({ name, slots, busy, runs, isSilent, isDraining }): PoolHost => {
    const readiness = runs.find(({ loop, run }) => loop === ref.loop && run === ref.run);
    if (isSilent || isDraining) return { name, state: isSilent ? 'silent' : 'draining', reason: null, slots, busy };
    return {
      name,
      state: readiness?.state ?? 'new',
      reason: readiness?.reason ?? null,
      until: readiness?.until,
      slots,
      busy,
    };
  });
}
