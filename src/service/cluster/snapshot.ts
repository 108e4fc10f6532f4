// Reads a loop's status from Temporal, also when no worker answers for it.
import { defaultPayloadConverter, WorkflowFailedError, type WorkflowExecutionDescription } from '@temporalio/client';
import { isStarted } from '../../activities/pending.js';
import { messageOf } from '../../loop/errors.js';
import type { Live } from '../../loop/facts.js';
import { TERMINATED, type Ending } from '../../loop/outcomes.js';
import { blankStatus, endedStatus, isOpen, statusIn, type LoopStatus } from '../../loop/status.js';
import { laneId, STATUS_MEMO } from '../../workflows/messages.js';
import { listHosts } from './pool-hosts.js';
import type { Session } from './session.js';
import { explainSilence, queryStatus } from './status-query.js';

export interface Snapshot {
  status: LoopStatus;
  /** What each running agent is doing. */
  live: Live[];
  /** Set while the status is old, because the server or the worker does not answer. */
  outage: string | null;
}

const UNDER_WAY_MS = 3000;

export function memoStatus({
  workflowId,
  memo,
}: Pick<WorkflowExecutionDescription, 'workflowId' | 'memo'>): LoopStatus {
  const [loop = workflowId] = workflowId.split('/');
  return { ...blankStatus({ loop, run: '', phase: 'build' }), ...(memo?.[STATUS_MEMO] as LoopStatus | undefined) };
}

/** Waits for a workflow's last status, however it ends. */
export async function finalStatus(session: Session, described: WorkflowExecutionDescription): Promise<LoopStatus> {
  const handle = session.client.workflow.getHandle(described.workflowId, described.runId);
  try {
    return (await handle.result()) as LoopStatus;
  } catch (error) {
    if (!(error instanceof WorkflowFailedError)) throw error;
    const stopped = /^(Terminated|Cancelled)Failure$/.test(error.cause?.name ?? '');
    const ending: Ending = stopped ? TERMINATED : { outcome: 'failed', reason: messageOf(error) };
    return statusIn(error) ?? endedStatus(memoStatus(await session.within(() => handle.describe())), ending);
  }
}

export const describe = (session: Session, workflowId: string): Promise<WorkflowExecutionDescription> =>
  session.within((client) => client.workflow.getHandle(workflowId).describe());

function liveIn({ raw }: WorkflowExecutionDescription): Live[] {
  const payloads = (raw.pendingActivities ?? []).flatMap(({ heartbeatDetails }) => heartbeatDetails?.payloads ?? []);
  return payloads.flatMap((payload) => defaultPayloadConverter.fromPayload<Live | null>(payload) ?? []);
}

/** Why a step is being tried again. A failure stays on record, so an attempt that is well under way is past it. */
export function troubleIn({ raw }: Pick<WorkflowExecutionDescription, 'raw'>): string | null {
  const troubled = raw.pendingActivities?.find(({ lastFailure, state, lastStartedTime }) => {
    const isUnderWay = isStarted({ state }) && Date.now() - Number(lastStartedTime?.seconds) * 1000 > UNDER_WAY_MS;
    return lastFailure?.applicationFailureInfo?.type === 'PassingTrouble' && !isUnderWay;
  });
  return troubled?.lastFailure?.message ?? null;
}

/** The workflow hears of a call's host only when the call ends, and of the other hosts never. */
async function withPool(session: Session, status: LoopStatus, live: Live[]): Promise<LoopStatus> {
  if (!status.pool || status.state === 'ended') return status;
  const { name } = status.pool;
  const ref = { loop: status.workflowId, run: status.run };
  const hosts = await session.within((client) => listHosts(client, name, ref)).catch(() => []);
  const lives = status.current.map(({ seq }) => live.find((each) => each.seq === seq));
  const current = status.current.map((each, index) => ({ ...each, host: each.host ?? lives[index]?.host }));
  const waitsFor = lives.every((each) => each?.waitsFor) && lives[0]?.waitsFor;
  return { ...status, pool: { name, hosts }, current, ...(waitsFor && { state: 'waiting', reason: waitsFor }) };
}

export async function takeSnapshot(session: Session, described: WorkflowExecutionDescription): Promise<Snapshot> {
  const { workflowId } = described;
  if (!isOpen(described)) return { status: await finalStatus(session, described), live: [], outage: null };
  const queried = await queryStatus(session, described).catch((error: unknown) => ({ error }));
  const answer = 'error' in queried ? null : queried.status;
  const known = answer ?? memoStatus(described);
  const child = known.child && (await describe(session, known.child).catch(() => null));
  if (child && isOpen(child)) {
    const inner = await takeSnapshot(session, child);
    // A phase that has ended is not the end of the run.
    if (inner.status.state !== 'ended') return { ...inner, status: { ...inner.status, child: known.child } };
  }
  if (!answer) {
    const outage = await explainSilence(session, described, 'error' in queried && queried.error);
    return { status: { ...known, state: 'waiting', outcome: null, reason: outage }, live: [], outage };
  }
  const lanes = answer.current.flatMap(({ seq, lane }) =>
    lane === null ? [] : describe(session, laneId(workflowId, seq)),
  );
  const children = (await Promise.allSettled(lanes)).flatMap((lane) => (lane.status === 'fulfilled' ? lane.value : []));
  const workflows = [described, ...children];
  const reason = workflows.map(troubleIn).find(Boolean);
  const live = workflows.flatMap(liveIn);
  const status = await withPool(session, answer, live);
  return { status: reason ? { ...status, state: 'waiting', reason } : status, live, outage: null };
}
