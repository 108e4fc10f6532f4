// Asks a loop's worker for its status, and says why when there is no answer.
import { isGrpcServiceError, type WorkflowExecutionDescription } from '@temporalio/client';
import { messageOf } from '../../loop/errors.js';
import type { LoopStatus } from '../../loop/status.js';
import { pidOf } from '../../runtime/state.js';
import { STATUS_QUERY } from '../../workflows/messages.js';
import type { Session } from './session.js';

interface Answer {
  status: LoopStatus;
  /** The run and the length of its history, when it was asked. */
  version: string;
  atMs: number;
}

const QUERY_TIMEOUT_MS = 4000;
/** Only a query shows that the worker is gone, so one is sent this often even when nothing happens. */
const REUSE_MS = 30_000;
/** A worker begins a new poll at least once a minute. */
const POLL_AGE_MS = 70_000;
/** gRPC's codes. A server that sees the deadline pass before the client does cancels the call. */
const UNANSWERED = { cancelled: 1, deadlineExceeded: 4, failedPrecondition: 9 };

const answers = new WeakMap<Session, Map<string, Answer>>();

/** Temporal Cloud bills each query, and a status changes only with its history. */
export async function queryStatus(session: Session, described: WorkflowExecutionDescription): Promise<Answer> {
  const { workflowId, runId, historyLength } = described;
  const known = answers.get(session) ?? new Map<string, Answer>();
  const [last, version] = [known.get(workflowId), `${runId} ${historyLength}`];
  if (!session.isLocal && last?.version === version && Date.now() - last.atMs < REUSE_MS) return last;
  const status = await session.within(
    (client) => client.workflow.getHandle(workflowId).query<LoopStatus>(STATUS_QUERY),
    QUERY_TIMEOUT_MS,
  );
  const answer = { status, version, atMs: Date.now() };
  answers.set(session, known.set(workflowId, answer));
  return answer;
}

/** When a worker last polled a task queue, or 0. */
export async function lastPollMs(session: Session, name: string): Promise<number> {
  const { namespace } = session.target;
  const { pollers } = await session.within(({ workflowService }) =>
    workflowService.describeTaskQueue({ namespace, taskQueue: { name } }),
  );
  return Math.max(0, ...pollers.map(({ lastAccessTime }) => Number(lastAccessTime?.seconds ?? 0) * 1000));
}

export const isRecentPoll = (atMs: number): boolean => Date.now() - atMs < POLL_AGE_MS;

async function hasWorker(session: Session, name: string): Promise<boolean> {
  return (session.isLocal && pidOf('worker') !== null) || isRecentPoll(await lastPollMs(session, name));
}

function wentUnanswered(error: unknown): boolean {
  if (isGrpcServiceError(error)) return Object.values(UNANSWERED).includes(error.code);
  return error instanceof Error && wentUnanswered(error.cause);
}

export async function explainSilence(
  session: Session,
  { workflowId, taskQueue }: WorkflowExecutionDescription,
  error: unknown,
): Promise<string> {
  const host = workflowId.replace(/^.*@|\/.*$/g, '');
  const remedy = `Run \`ralph-client ${session.isLocal ? 'runtime up' : 'worker'}\` on ${host}.`;
  if (!(await hasWorker(session, taskQueue))) return `No worker is serving this loop. ${remedy}`;
  if (!wentUnanswered(error)) return `This status may be old, because the query for it failed: ${messageOf(error)}`;
  return `The worker on ${host} did not answer within ${QUERY_TIMEOUT_MS / 1000} seconds, so this status may be old. If that lasts, run \`ralph-client doctor\` there.`;
}
