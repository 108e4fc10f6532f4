// The loop: `decide` says what comes next, activities do it and report facts, and `absorb` folds them in.
import {
  allHandlersFinished,
  CancellationScope,
  condition,
  continueAsNew,
  ContinueAsNew,
  defineUpdate,
  executeChild,
  setHandler,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import { absorb } from '../loop/absorb.js';
import { decide, type Decision } from '../loop/decide.js';
import { messageOf } from '../loop/errors.js';
import type { Assignment, PhaseRef, Situation } from '../loop/facts.js';
import type { Ending } from '../loop/outcomes.js';
import { makeSerial } from '../loop/serial.js';
import { beginIteration, initialState, type LoopState } from '../loop/state.js';
import { endedStatus, statusOf, type LoopStatus } from '../loop/status.js';
import { labelled, labelOf } from './activities.js';
import { Display } from './display.js';
import { resultOf } from './ending.js';
import { Inbox, type Message } from './inbox.js';
import { ralphLane, stepLabel, work } from './lane.js';
import { laneId, ORDER_UPDATE, WORKFLOW_TASK_TIMEOUT_MS, type LoopInput } from './messages.js';

/** A short history is quick to replay after a crash. */
const LONGEST_HISTORY = 1000;

export async function ralphLoop(input: LoopInput): Promise<LoopStatus> {
  const loop = new Loop(input);
  const status = await CancellationScope.nonCancellable(async () => loop.finish(await loop.run()));
  return resultOf(status, loop.inbox.cancelled);
}

class Loop {
  readonly inbox: Inbox;
  private readonly ref: PhaseRef;
  private readonly display: Display;
  /** Activities that report the situation take turns, so that an older report never replaces a newer one. */
  private readonly inTurn = makeSerial();
  private state: LoopState | undefined;
  private failure: Ending | null = null;
  /** Whether the files may have changed since they were last read. */
  private stale = false;

  constructor({ ref, state, requests }: LoopInput) {
    this.ref = ref;
    this.state = state;
    this.display = new Display(ref);
    this.inbox = new Inbox(requests, (message) => this.receive(message));
    setHandler(defineUpdate<void, [string]>(ORDER_UPDATE), (sealed) => this.takeOrder(sealed));
  }

  async run(): Promise<Ending> {
    try {
      this.state ??= initialState(
        this.ref,
        await labelled('Prepare: read the project, run the checks').prepare(this.ref),
      );
      for (;;) {
        if (this.failure) return this.failure;
        if (this.stale) await this.refresh();
        const { state } = this;
        const decision = decide(state, this.inbox.requests, Date.now());
        const historyIsLong = workflowInfo().historyLength > LONGEST_HISTORY;
        this.show(decision);

        if (decision.kind === 'end') return decision.ending;
        if (historyIsLong && state.running.length === 0) await this.renew();
        else if (decision.kind === 'set-aside') await this.setAside(decision);
        else if (decision.kind === 'ask') await this.ask(decision.untilMs);
        else if (decision.kind === 'run' && !historyIsLong) void this.iterate(decision.assignment);
        else await this.inbox.wait(decision.kind === 'wait' ? decision.untilMs : null);
      }
    } catch (error) {
      if (error instanceof ContinueAsNew) throw error;
      return { outcome: 'failed', reason: messageOf(error) };
    }
  }

  private async iterate(assignment: Assignment): Promise<void> {
    const { review } = this.update((state) => beginIteration(state, assignment)).limits;
    try {
      if (assignment.lane === null) await work(assignment, review);
      else {
        await executeChild(ralphLane, {
          args: [assignment, review],
          workflowId: laneId(workflowInfo().workflowId, assignment.seq),
          staticSummary: labelOf(stepLabel(`Lane ${assignment.lane + 1}`, assignment)),
          workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
        });
      }
      // Under `--parallel` this turn is the merge queue.
      await this.inTurn(async () => {
        const facts = await labelled(stepLabel('Commit', assignment)).commit(assignment);
        this.update((state) => absorb(state, assignment, facts, Date.now()));
      });
    } catch (error) {
      this.failure ??= { outcome: 'failed', reason: messageOf(error) };
    }
    this.inbox.wake();
  }

  private async setAside({ task, why, lane }: Decision & { kind: 'set-aside' }): Promise<void> {
    await this.look(() => labelled(`Set aside: ${task.title}`).setAside({ ...this.ref, task, why, lane }));
    this.update((state) => ({ ...state, toSetAside: state.toSetAside.filter((each) => each.task.key !== task.key) }));
  }

  /** Waits for an answer by signal, or for the person to save one in the interview file. */
  private async ask(untilMs: number | null): Promise<void> {
    if (this.inbox.requests.answers.length === 0) {
      await CancellationScope.cancellable(async () => {
        await Promise.race([labelled('Wait for an answer').awaitAnswer(this.ref), this.inbox.wait(untilMs)]);
        CancellationScope.current().cancel();
      });
    }
    await this.recordAnswers();
    this.stale = true;
  }

  private async recordAnswers(): Promise<void> {
    const { answers } = this.inbox.requests;
    for (; answers[0] !== undefined; answers.shift())
      await labelled('Record an answer').recordAnswer(this.ref, uuid4(), answers[0]);
  }

  private receive(message: Message): void {
    if (message.name === 'answer' && message.text && this.ref.phase === 'specs')
      this.inbox.requests.answers.push(message.text);
    if (message.name === 'STOP' && message.now) {
      CancellationScope.nonCancellable(() => labelled('Stop now').halt(this.ref)).catch(() => {});
    }
    if (message.name === 'resume') {
      // A person may have edited the plan during the pause.
      this.stale = true;
      if (this.state) this.update((state) => ({ ...state, wait: null }));
    }
  }

  private async takeOrder(sealed: string): Promise<void> {
    await CancellationScope.nonCancellable(() => labelled('Take an order').takeOrder(this.ref, sealed));
    this.stale = true;
    this.inbox.wake();
  }

  private refresh(): Promise<void> {
    this.stale = false;
    return this.look(() => labelled('Read the project').refresh(this.ref, this.state?.running.length === 0));
  }

  private look(activity: () => Promise<Situation>): Promise<void> {
    return this.inTurn(async () => {
      const situation = await activity();
      this.update((state) => ({ ...state, ...situation }));
    });
  }

  /** Continues as new, unless a message that came meanwhile must be seen to first. */
  private async renew(): Promise<void> {
    await this.display.flush();
    await condition(allHandlersFinished);
    if (this.stale || this.inbox.cancelled) return;
    await continueAsNew<typeof ralphLoop>({ ref: this.ref, state: this.state, requests: this.inbox.requests });
  }

  async finish(ending: Ending): Promise<LoopStatus> {
    let status = endedStatus(this.display.status, ending);
    try {
      await this.recordAnswers().catch(() => {});
      status = await labelled(`Finish: ${ending.outcome}`).finish(this.ref, status);
    } catch (error) {
      if (ending.outcome !== 'failed') status = endedStatus(status, { outcome: 'failed', reason: messageOf(error) });
    }
    const goesOn =
      status.outcome === 'complete' && this.ref.phase !== 'build' && workflowInfo().workflowId !== this.ref.loop;
    this.display.show(status, { indexed: this.state?.indexed, notify: (this.state?.limits.notify ?? true) && !goesOn });
    await this.display.flush();
    await condition(allHandlersFinished);
    return status;
  }

  private show(decision: Decision): void {
    const state = this.update((same) => same);
    const status = statusOf(state, decision, this.inbox.requests);
    if (decision.kind === 'wait' || decision.kind === 'ask')
      this.display.show(status, { indexed: state.indexed, notify: state.limits.notify });
    else this.display.status = status;
  }

  private update(change: (state: LoopState) => LoopState): LoopState {
    if (!this.state) throw new Error('The loop has not been prepared.');
    return (this.state = change(this.state));
  }
}
