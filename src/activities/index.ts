// The activities. Their input names a run; what to do, where and with which environment comes from its files.
import { activityInfo, cancellationSignal } from '@temporalio/activity';
import type { Assignment, IterationFacts, PhaseRef, RunRef, Situation } from '../loop/facts.js';
import type { Launch, Launched } from '../loop/launch.js';
import type { Opening } from '../loop/state.js';
import type { LoopStatus } from '../loop/status.js';
import { liveOf } from '../run/agent/live.js';
import { notify, type Channel } from '../run/publish/notify.js';
import { Run } from '../run/run.js';
import { launch } from '../run/start/launch.js';
import { runAhead } from '../run/steps/ahead.js';
import { commit } from '../run/steps/commit.js';
import { finish } from '../run/steps/finish.js';
import { awaitAnswer, recordAnswer } from '../run/steps/interview.js';
import { invoke, judgeStep } from '../run/steps/invoke.js';
import { Iteration } from '../run/steps/iteration.js';
import { takeOrder } from '../run/steps/order.js';
import { prepare } from '../run/steps/prepare.js';
import { refresh } from '../run/steps/scene.js';
import { setAside, type GivingUp } from '../run/steps/set-aside.js';
import { dropRun } from '../run/store/run-record.js';
import { attend } from './attend.js';
import type { Cluster } from './cluster.js';
import { ownRun, sweep } from './ownership.js';

export interface Activities {
  prepare: (ref: PhaseRef) => Promise<Opening>;
  invokeAgent: (assignment: Assignment) => Promise<void>;
  validate: (assignment: Assignment) => Promise<void>;
  review: (assignment: Assignment) => Promise<void>;
  commit: (assignment: Assignment) => Promise<IterationFacts>;
  setAside: (givingUp: GivingUp) => Promise<Situation>;
  refresh: (ref: PhaseRef, readFiles: boolean) => Promise<Situation>;
  finish: (ref: PhaseRef, status: LoopStatus) => Promise<LoopStatus>;
  halt: (ref: PhaseRef) => Promise<void>;
  takeOrder: (ref: PhaseRef, sealed: string) => Promise<void>;
  recordAnswer: (ref: PhaseRef, id: string, answer: string) => Promise<void>;
  awaitAnswer: (ref: PhaseRef) => Promise<void>;
  notify: (ref: PhaseRef, channel: Channel, status: LoopStatus) => Promise<void>;
  createRun: (request: Launch) => Promise<Launched>;
  dropRun: (ref: RunRef) => Promise<void>;
}

async function invokeAgent(iteration: Iteration): Promise<void> {
  await invoke(iteration);
  runAhead(iteration);
}

/** The commit may be on record from earlier, and an order may have come since. */
async function commitAndReport(iteration: Iteration): Promise<IterationFacts> {
  return { ...(await commit(iteration)), ...(await refresh(iteration.run.ref, false)) };
}

export function createActivities(cluster: Cluster): Activities {
  const orphaned = (loop: string) => (): void => void sweep(cluster, loop).catch(console.error);

  function onRun<T>(ref: PhaseRef & { seq?: number }, work: (run: Run) => T | Promise<T>, allow = {}): Promise<T> {
    let run: Run | undefined;
    return attend(async () => work((run = await ownRun(cluster, ref, allow))), {
      live: () => liveOf(ref, ref.seq ?? 0),
      redact: (text) => run?.redact(text) ?? text,
      onOrphaned: orphaned(ref.loop),
    });
  }
  const onCheckout = <T>(loop: string, work: () => T | Promise<T>): Promise<T> =>
    attend(async () => work(), { redact: (text) => text, onOrphaned: orphaned(loop) });

  async function open(run: Run): Promise<Opening> {
    await sweep(cluster, run.ref.loop);
    return { ...(await prepare(run)), indexed: cluster.indexed };
  }
  async function createRun(request: Launch): Promise<Launched> {
    await sweep(cluster, request.loop);
    return launch(request, activityInfo().workflowExecution?.runId ?? '');
  }

  return {
    prepare: (ref) => onRun(ref, open, { adopt: true }),
    invokeAgent: (assignment) => onRun(assignment, () => invokeAgent(new Iteration(assignment))),
    validate: (assignment) => onRun(assignment, () => judgeStep(new Iteration(assignment), 'validate')),
    review: (assignment) => onRun(assignment, () => judgeStep(new Iteration(assignment), 'review')),
    commit: (assignment) => onRun(assignment, () => commitAndReport(new Iteration(assignment))),
    setAside: (givingUp) => onRun(givingUp, () => setAside(givingUp)),
    refresh: (ref, readFiles) => onRun(ref, () => refresh(ref, readFiles)),
    finish: (ref, status) => onRun(ref, (run) => finish(run, status), { ended: true }),
    halt: (ref) => onCheckout(ref.loop, () => Run.open(ref).halt()),
    takeOrder: (ref, sealed) => onRun(ref, (run) => takeOrder(run, sealed), { adopt: true }),
    recordAnswer: (ref, id, answer) => onRun(ref, (run) => recordAnswer(run, id, answer)),
    awaitAnswer: (ref) => onRun(ref, (run) => awaitAnswer(run, cancellationSignal())),
    notify: (ref, channel, status) => onRun(ref, (run) => notify(run, channel, status), { ended: true }),
    createRun: (request) => onCheckout(request.loop, () => createRun(request)),
    dropRun: (ref) => onCheckout(ref.loop, () => dropRun(ref)),
  };
}
