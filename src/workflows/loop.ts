// The loop: `decide` says what comes next, activities do it and report facts, and `applyIteration` folds them in.
import {
  allHandlersFinished,
  CancellationScope,
  condition,
  continueAsNew,
  ContinueAsNew,
  defineUpdate,
  patched,
  setHandler,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import { applyIteration } from '../loop/apply-iteration.js';
import { decide, type Decision } from '../loop/decide.js';
import type { Assignment, IterationFacts, LoopInputs, PassedCandidate, PhaseRef } from '../loop/facts.js';
import { endingOf, type Ending } from '../loop/outcomes.js';
import { makeSerial } from '../loop/serial.js';
import { beginIteration, initialState, joinQueue, markCalled, withInputs, type LoopState } from '../loop/state.js';
import { endedStatus, statusOf, type LoopStatus } from '../loop/status.js';
import { activitiesNamed, RETRIES } from './activities.js';
import { Display } from './display.js';
import { resultOf } from './ending.js';
import { Signals, type Signal } from './signals.js';
import { Iterations } from './iterations.js';
import { stepLabel } from './lane.js';
import { ORDER_UPDATE, type LoopInput } from './messages.js';

/** A short history is quick to replay after a crash. */
const LONGEST_HISTORY = 1000;
const LONGEST_REQUEST = 100_000;

/** A rejected update leaves nothing in the history. Only the worker can tell whether the seal is right. */
function requireSealed(sealed: unknown): void {
  if (typeof sealed !== 'string' || sealed.length > LONGEST_REQUEST || !/^[\w+/]+=*$/.test(sealed))
    throw new Error(
      "Refused: this needs a message sealed with the machine's own key, as `ralph-client steer` sends it.",
    );
}

export async function ralphLoop(input: LoopInput): Promise<LoopStatus> {
  const loop = new Loop(input);
  const status = await CancellationScope.nonCancellable(async () => loop.finish(await loop.run()));
  return resultOf(status, loop.signals.cancelled);
}

class Loop {
  readonly signals: Signals;
  private readonly ref: PhaseRef;
  private readonly display: Display;
  /** Activities that report the loop's inputs take turns, so that an older report never replaces a newer one. */
  private readonly inTurn = makeSerial();
  private readonly iterations = new Iterations({
    limits: () => this.update((same) => same).limits,
    onCalled: (assignment, host) => this.note((state) => markCalled(state, assignment, host)),
    onQueued: (assignment) => this.note((state) => joinQueue(state, assignment)),
    land: (assignment, candidate) => this.land(assignment, candidate),
  });
  private state: LoopState | undefined;
  private failure: Ending | null = null;
  /** Whether the files may have changed since they were last read. */
  private stale = false;

  constructor({ ref, state, requests }: LoopInput) {
    this.ref = ref;
    this.state = state;
    this.display = new Display(ref);
    this.signals = new Signals(requests, (signal) => this.receive(signal));
    setHandler(defineUpdate<void, [string]>(ORDER_UPDATE), (sealed) => this.takeRequest(sealed), {
      validator: requireSealed,
    });
  }

  async run(): Promise<Ending> {
    try {
      this.state ??= initialState(
        this.ref,
        await activitiesNamed('Prepare: read the project, run the checks').prepare(this.ref),
      );
      for (const assignment of this.state.running) void this.iterate(assignment, true);
      for (;;) {
        // A lane may fail, or a request come, during the refresh.
        while (this.stale && !this.failure) {
          await this.refresh();
          if (!patched('refresh-until-fresh')) break;
        }
        if (this.failure) return this.failure;
        const { state } = this;
        const decision = decide(state, this.signals.requests, Date.now());
        const historyIsLong = workflowInfo().historyLength > LONGEST_HISTORY;
        this.show(decision);

        if (decision.kind === 'end') return decision.ending;
        if (historyIsLong && this.canRenew(state)) await this.renew();
        else if (decision.kind === 'set-aside') await this.setAside(decision);
        else if (decision.kind === 'confirm')
          await this.look(() => activitiesNamed('Confirm the plan and the branch').confirm(this.ref));
        else if (decision.kind === 'ask') await this.ask(decision.untilMs);
        else if (decision.kind === 'run' && !historyIsLong) this.begin(decision.assignment);
        else await this.signals.wait(decision.kind === 'wait' ? decision.untilMs : null);
      }
    } catch (error) {
      if (error instanceof ContinueAsNew) throw error;
      return endingOf(error);
    }
  }

  private begin(assignment: Assignment): void {
    this.update((state) => beginIteration(state, assignment));
    void this.iterate(assignment, false);
  }

  private async iterate(assignment: Assignment, resumed: boolean): Promise<void> {
    try {
      await this.iterations.run(assignment, resumed);
    } catch (error) {
      this.failure ??= endingOf(error);
    }
    this.signals.wake();
  }

  private land(assignment: Assignment, candidate: PassedCandidate): Promise<IterationFacts> {
    return this.inTurn(async () => {
      const facts = await activitiesNamed(stepLabel('Commit', assignment)).commit(assignment, candidate);
      this.update((state) => applyIteration(state, assignment, facts, Date.now()));
      return facts;
    });
  }

  private async setAside({ task, why }: Decision & { kind: 'set-aside' }): Promise<void> {
    await this.look(() => activitiesNamed(`Set aside: ${task.title}`).setAside({ ...this.ref, task, why }));
    this.update((state) => ({ ...state, toSetAside: state.toSetAside.filter((each) => each.task.key !== task.key) }));
  }

  /** Waits for an answer by signal, or for the person to save one in the interview file. */
  private async ask(untilMs: number | null): Promise<void> {
    if (this.signals.requests.answers.length === 0) {
      await CancellationScope.cancellable(async () => {
        await Promise.race([activitiesNamed('Wait for an answer').awaitAnswer(this.ref), this.signals.wait(untilMs)]);
        CancellationScope.current().cancel();
      });
    }
    await this.recordAnswers();
    this.stale = true;
  }

  private async recordAnswers(): Promise<void> {
    const { answers } = this.signals.requests;
    for (; answers[0] !== undefined; answers.shift())
      await activitiesNamed('Record an answer', RETRIES.brief).recordAnswer(this.ref, uuid4(), answers[0]);
  }

  private receive(signal: Signal): void {
    if (signal.name === 'answer' && signal.text && this.ref.phase === 'specs')
      this.signals.requests.answers.push(signal.text);
    if (signal.name === 'STOP' && signal.now) {
      CancellationScope.nonCancellable(() => activitiesNamed('Stop now', RETRIES.brief).halt(this.ref)).catch(() => {});
    }
    if (signal.name === 'resume') {
      // A person may have edited the plan during the pause.
      this.stale = true;
      if (this.state) this.update((state) => ({ ...state, wait: null }));
    }
  }

  private async takeRequest(sealed: string): Promise<void> {
    await CancellationScope.nonCancellable(() =>
      activitiesNamed('Take a request', RETRIES.request).takeOrder(this.ref, sealed),
    );
    this.stale = true;
    this.signals.wake();
  }

  private refresh(): Promise<void> {
    this.stale = false;
    return this.look(() =>
      activitiesNamed('Read the project', RETRIES.brief).refresh(this.ref, this.state?.running.length === 0),
    );
  }

  private look(activity: () => Promise<LoopInputs>): Promise<void> {
    return this.inTurn(async () => {
      const inputs = await activity();
      this.update((state) => withInputs(state, inputs));
    });
  }

  /** Lanes work on through it, because a new run of the workflow continues the steps that are under way. */
  private canRenew({ running }: LoopState): boolean {
    return running.length === 0 || (running.every(({ lane }) => lane !== null) && patched('speculative-queue'));
  }

  /** Continues as new, unless a message that came meanwhile must be seen to first. */
  private async renew(): Promise<void> {
    await this.display.flush();
    await condition(allHandlersFinished);
    if (this.stale || this.failure || this.signals.cancelled) return;
    await continueAsNew<typeof ralphLoop>({ ref: this.ref, state: this.state, requests: this.signals.requests });
  }

  async finish(ending: Ending): Promise<LoopStatus> {
    let status = endedStatus(this.display.status, ending);
    try {
      await this.recordAnswers().catch(() => {});
      status = await activitiesNamed(`Finish: ${ending.outcome}. ${ending.reason}`).finish(this.ref, status);
    } catch (error) {
      if (ending.outcome !== 'failed') status = endedStatus(status, endingOf(error));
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
    const status = statusOf(state, decision, this.signals.requests);
    if (decision.kind === 'wait' || decision.kind === 'ask')
      this.display.show(status, { indexed: state.indexed, notify: state.limits.notify });
    else this.display.status = status;
  }

  /** A change that the loop looks at without delay. */
  private note(change: (state: LoopState) => LoopState): void {
    this.update(change);
    this.signals.wake();
  }

  private update(change: (state: LoopState) => LoopState): LoopState {
    if (!this.state) throw new Error('The loop has not been prepared.');
    return (this.state = change(this.state));
  }
}
