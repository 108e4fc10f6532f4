// The activities. Their input names a run; what to do, where and with which environment comes from its files.
import { activityInfo, cancellationSignal } from '@temporalio/activity';
import type {
  Assignment,
  Called,
  Candidate,
  IterationFacts,
  LoopInputs,
  PassedCandidate,
  PhaseRef,
  RunRef,
  Verified,
} from '../loop/facts.js';
import type { QueueStep } from '../loop/job.js';
import type { Launch, Launched } from '../loop/launch.js';
import { REQUEST_QUEUE } from '../loop/request.js';
import type { Opening } from '../loop/state.js';
import type { LoopStatus } from '../loop/status.js';
import { liveOf } from '../run/agent/live.js';
import { finishEarlierRuns } from '../run/end/earlier-runs.js';
import { finish } from '../run/end/finish.js';
import { openIssueQueue } from '../run/jobs/issue-queue.js';
import { isJobWithoutRun, ownJob } from '../run/jobs/lifetime.js';
import { advanceQueue } from '../run/jobs/queue.js';
import { openRequestQueue } from '../run/jobs/request-queue.js';
import { assignLease } from '../run/pool/assign.js';
import { notify, senderOf, senderOfJob, type Channel } from '../run/publish/notify.js';
import { launch } from '../run/start/launch.js';
import { callStep } from '../run/steps/call/index.js';
import { takeRequest, type Receipt } from '../run/steps/control-request.js';
import { judgedCandidate } from '../run/steps/in-order.js';
import { awaitAnswer, recordAnswer } from '../run/steps/interview.js';
import { checkAheadStep } from '../run/steps/land/check-ahead.js';
import { landStep } from '../run/steps/land/index.js';
import { confirm, refresh } from '../run/steps/loop-inputs.js';
import { prepare } from '../run/steps/prepare.js';
import { reviewStep } from '../run/steps/review/index.js';
import { setAside, type GivingUp } from '../run/steps/set-aside.js';
import { verifyStep } from '../run/steps/verify/index.js';
import { halt } from '../run/store/halt.js';
import { Iteration } from '../run/store/iteration.js';
import { dropRun, loadRun } from '../run/store/run-record.js';
import { isFollowed, Run } from '../run/store/run.js';
import { inTurn } from '../run/store/turns.js';
import { takeOverIteration, takeOverRun } from '../run/upgrade/running.js';
import type { Cluster } from './cluster.js';
import { failureOf } from './failure.js';
import { withHeartbeat } from './heartbeat.js';
import { createJobActivities, type JobActivities } from './jobs.js';
import { disownPlan, ownPlan, ownRun, rootOfCaller, sweep, sweepLater } from './ownership.js';
import { isRunning } from './running.js';

/** Their names are in saved histories. */
export interface Activities extends JobActivities {
  prepare: (ref: PhaseRef) => Promise<Opening>;
  invokeAgent: (assignment: Assignment) => Promise<Called>;
  validate: (assignment: Assignment, candidate: PassedCandidate) => Promise<Verified>;
  review: (assignment: Assignment, candidate: PassedCandidate) => Promise<Verified>;
  checkAhead: (assignment: Assignment, ahead: number[], candidate: PassedCandidate) => Promise<{ passed: boolean }>;
  commit: (assignment: Assignment, candidate: PassedCandidate) => Promise<IterationFacts>;
  setAside: (givingUp: GivingUp) => Promise<LoopInputs>;
  refresh: (ref: PhaseRef, readFiles: boolean) => Promise<LoopInputs>;
  confirm: (ref: PhaseRef) => Promise<LoopInputs>;
  finish: (ref: PhaseRef, status: LoopStatus) => Promise<LoopStatus>;
  halt: (ref: PhaseRef) => Promise<void>;
  takeOrder: (ref: PhaseRef, sealed: string) => Promise<Receipt>;
  recordAnswer: (ref: PhaseRef, id: string, answer: string) => Promise<void>;
  awaitAnswer: (ref: PhaseRef) => Promise<void>;
  notify: (ref: PhaseRef, channel: Channel, status: LoopStatus) => Promise<void>;
  createRun: (request: Launch) => Promise<Launched & { isJob?: boolean }>;
  dropRun: (ref: RunRef) => Promise<void>;
  advanceQueue: (ref: RunRef, stop: boolean) => Promise<QueueStep>;
  listAttributes: () => Promise<string[]>;
  assignLease: (ref: PhaseRef, id: string, claim: string) => Promise<{ host: string; sealed: string } | null>;
}

/** The landing may be on record from earlier, and a control request may have come since. */
async function landAndReport(iteration: Iteration, candidate: Candidate | null): Promise<IterationFacts> {
  return { ...(await landStep(iteration, candidate)), ...(await refresh(iteration.run, false)) };
}

export function createActivities(cluster: Cluster): Activities {
  function onRun<T>(ref: PhaseRef & { seq?: number }, work: (run: Run) => T | Promise<T>, allow = {}): Promise<T> {
    let run: Run | undefined;
    const watchers = { live: () => liveOf(ref, ref.seq ?? 0), onOrphaned: sweepLater(cluster, ref.loop) };
    return withHeartbeat(async () => work((run = await ownRun(cluster, ref, allow))), watchers).catch(
      (error: unknown) => {
        throw failureOf(error, run);
      },
    );
  }
  const onIteration = <T>(assignment: Assignment, step: (iteration: Iteration) => Promise<T>): Promise<T> =>
    onRun(assignment, async () => step(await takeOverIteration(new Iteration(assignment))));
  const onCandidate = <T>(
    assignment: Assignment,
    given: PassedCandidate,
    step: (iteration: Iteration, candidate: Candidate | null) => Promise<T>,
  ): Promise<T> =>
    onIteration(assignment, async (iteration) =>
      step(iteration, given === undefined ? await judgedCandidate(iteration) : given),
    );
  const onCheckout = <T>(loop: string, work: () => T | Promise<T>): Promise<T> =>
    withHeartbeat(async () => work(), { onOrphaned: sweepLater(cluster, loop) }).catch((error: unknown) => {
      throw failureOf(error, undefined);
    });

  async function open(run: Run): Promise<Opening> {
    await sweep(cluster, run.ref.loop);
    await inTurn(run.path(), () => finishEarlierRuns(run));
    await ownPlan(cluster, run);
    return { ...(await prepare(run)), indexed: cluster.indexed };
  }
  async function close(run: Run, status: LoopStatus): Promise<LoopStatus> {
    const ended = await finish(run, status);
    await disownPlan(cluster, run.ref);
    return ended;
  }
  async function createRun(request: Launch): ReturnType<Activities['createRun']> {
    await sweep(cluster, request.loop);
    const launched = await launch(request, activityInfo().workflowExecution?.runId ?? '');
    return 'ref' in launched ? { ...launched, isJob: isFollowed(loadRun(launched.ref)) } : launched;
  }
  function send(ref: PhaseRef, channel: Channel, status: LoopStatus): Promise<void> {
    const isChild = activityInfo().workflowExecution?.workflowId !== ref.loop;
    async function sendForRun(run: Run): Promise<void> {
      // With no pull request to follow, a job ends along with its run, and says so itself.
      if (isChild && run.record.staysLocal && status.state === 'ended') return;
      await notify(senderOf(run), channel, status);
    }
    if (!isJobWithoutRun(ref)) return onRun(ref, sendForRun, { ended: true });
    return onCheckout(ref.loop, async () => {
      const job = ownJob(ref, await rootOfCaller(cluster, ref.loop));
      await notify(senderOfJob(job.run), channel, status);
    });
  }
  /** A retry may overlap its first try, so the looks of one queue take turns. */
  const lookAtQueue = (ref: RunRef, stop: boolean): Promise<QueueStep> =>
    onCheckout(ref.loop, async () => {
      const caller = await rootOfCaller(cluster, ref.loop);
      async function look(): Promise<QueueStep> {
        const queue =
          ref.run === REQUEST_QUEUE ? await openRequestQueue(ref, caller, stop) : openIssueQueue(ref, caller);
        return advanceQueue(queue, stop, (loop) => isRunning(cluster.client, loop));
      }
      return { ...(await inTurn(`${ref.loop} queue`, look)), indexed: cluster.indexed };
    });

  return {
    ...createJobActivities(cluster),
    prepare: (ref) => onRun(ref, open, { adopt: true }),
    invokeAgent: (assignment) => onIteration(assignment, callStep),
    validate: (assignment, candidate) => onCandidate(assignment, candidate, verifyStep),
    review: (assignment, candidate) => onCandidate(assignment, candidate, reviewStep),
    checkAhead: (assignment, ahead, candidate) =>
      onCandidate(assignment, candidate, (iteration, given) => checkAheadStep(iteration, ahead, given)),
    commit: (assignment, candidate) => onCandidate(assignment, candidate, landAndReport),
    setAside: (givingUp) => onRun(givingUp, async (run) => setAside(await takeOverRun(run), givingUp)),
    refresh: (ref, readFiles) => onRun(ref, (run) => refresh(run, readFiles)),
    confirm: (ref) => onRun(ref, async (run) => confirm(await takeOverRun(run))),
    finish: (ref, status) => onRun(ref, (run) => close(run, status), { ended: true }),
    halt: (ref) => onCheckout(ref.loop, () => halt(Run.open(ref))),
    takeOrder: (ref, sealed) => onRun(ref, (run) => takeRequest(run, sealed), { adopt: true }),
    recordAnswer: (ref, id, answer) => onRun(ref, (run) => recordAnswer(run, id, answer)),
    awaitAnswer: (ref) => onRun(ref, (run) => awaitAnswer(run, cancellationSignal())),
    notify: send,
    createRun: (request) => onCheckout(request.loop, () => createRun(request)),
    dropRun: (ref) => onCheckout(ref.loop, () => dropRun(ref)),
    advanceQueue: lookAtQueue,
    listAttributes: () => Promise.resolve(cluster.attributes),
    // The claim's seal says who is asking.
    assignLease: (ref, id, claim) =>
      Promise.resolve(assignLease(Run.open(ref), id, claim, activityInfo().workflowExecution?.runId ?? '')),
  };
}
