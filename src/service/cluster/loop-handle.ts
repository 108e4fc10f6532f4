import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  WorkflowNotFoundError,
  WorkflowUpdateFailedError,
  type WorkflowExecutionDescription,
} from '@temporalio/client';
import { seal } from '../../host/seal.js';
import { hostOf } from '../../loop/command-line.js';
import { messageOf, RalphError } from '../../loop/errors.js';
import { isOpen, type LoopStatus } from '../../loop/status.js';
import type { ControlRequest, SealedRequest } from '../../run/steps/control-request.js';
import { newId } from '../../run/store/paths.js';
import { ORDER_UPDATE, SIGNALS } from '../../workflows/messages.js';
import { withEachKey } from './keys.js';
import { isOutage, type Session } from './session.js';
import { describe, finalStatus, memoStatus, takeSnapshot, type Snapshot } from './snapshot.js';

const POLL_MS = 500;

/** One checkout's workflow, wherever it runs. */
export class LoopHandle {
  constructor(
    readonly session: Session,
    /** The loop's name, which is its workflow id. */
    readonly name: string,
  ) {}

  async isRunning(): Promise<boolean> {
    try {
      return isOpen(await describe(this.session, this.name));
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return false;
      throw error;
    }
  }

  async snapshot(): Promise<Snapshot> {
    return takeSnapshot(this.session, await this.describe());
  }

  async status(): Promise<LoopStatus> {
    return (await this.snapshot()).status;
  }

  /** Yields about twice a second until the loop ends, through outages and restarts. The last status has ended. */
  async *watch(): AsyncGenerator<Snapshot> {
    const first = await this.describe();
    let last: Snapshot = { status: memoStatus(first), live: [], outage: null };
    const watching = new AbortController();
    const ended = this.outcomeOf(first, watching.signal).then((status) => ({ status, live: [], outage: null }));
    // The end cuts the sleep short. A race against it would hold every snapshot of the night in memory.
    const cutShort = (): void => watching.abort();
    ended.then(cutShort, cutShort);
    try {
      for (let delayMs = 0; ; delayMs = POLL_MS) {
        const earlier = last;
        const isDue = await sleep(delayMs, true, { signal: watching.signal }).catch(() => false);
        if (isDue) last = await this.poll(earlier);
        if (!isDue || last.status.state === 'ended') last = await ended;
        const { child } = earlier.status;
        if (child && child !== last.status.child && last.status.state !== 'ended') yield* this.closing(child);
        yield last;
        if (last.status.state === 'ended') return;
      }
    } finally {
      watching.abort();
    }
  }

  /** Waits for the loop to end. */
  async result(): Promise<LoopStatus> {
    return this.outcomeOf(await this.describe(), new AbortController().signal);
  }

  /** Ends the loop after the current iteration, or with `now` ends the agent too. */
  stop({ now = false } = {}): Promise<void> {
    return this.signal(SIGNALS.stop, { now });
  }

  pause(): Promise<void> {
    return this.signal(SIGNALS.pause);
  }

  resume(): Promise<void> {
    return this.signal(SIGNALS.resume);
  }

  /** Gives the interview an answer that names nobody. */
  async signalAnswer(text: string): Promise<void> {
    const { phase, state } = await this.status();
    if (state !== 'ended' && phase !== 'specs')
      throw new RalphError(
        "No interview is running. To guide a build, use `ralph-client steer`, and for a task's question `answer --task ID`.",
      );
    await this.signal(SIGNALS.answer, text);
  }

  /** Has the loop read its plan again, and what was decided about its tasks. Resolves to false if it is not running. */
  async refresh(): Promise<boolean> {
    try {
      await this.order({ kind: 'refresh' });
      return true;
    } catch (error) {
      if (await this.isRunning()) throw error;
      return false;
    }
  }

  private describe(): Promise<WorkflowExecutionDescription> {
    return describe(this.session, this.name).catch((cause: unknown) => {
      if (!(cause instanceof WorkflowNotFoundError)) throw cause;
      throw new RalphError(
        `There is no loop ${this.name} on ${this.session.target.address}. See \`ralph-client list\`.`,
        { cause },
      );
    });
  }

  private async poll(last: Snapshot): Promise<Snapshot> {
    if (this.session.serverMoved) await this.session.revive();
    try {
      const snapshot = await this.snapshot();
      if (!snapshot.outage) return snapshot;
      await this.session.revive();
      return { ...last, outage: snapshot.outage };
    } catch (error) {
      if (!isOutage(error) && !this.session.serverMoved) throw error;
      await this.session.revive();
      return { ...last, outage: `Temporal at ${this.session.target.address} does not answer. Still trying.` };
    }
  }

  /** The last iterations of a phase that ended between two polls. */
  private async *closing(child: string): AsyncGenerator<Snapshot> {
    const described = await describe(this.session, child).catch(() => null);
    const status = described && !isOpen(described) && (await finalStatus(this.session, described).catch(() => null));
    if (status) yield { status: { ...status, state: 'running', outcome: null, reason: null }, live: [], outage: null };
  }

  private async outcomeOf(described: WorkflowExecutionDescription, signal: AbortSignal): Promise<LoopStatus> {
    // The SDK adds a listener for each long poll and removes none.
    setMaxListeners(0, signal);
    for (;;) {
      const { client } = this.session;
      try {
        return await client.withAbortSignal(signal, () => finalStatus(this.session, described));
      } catch (error) {
        if (!isOutage(error) && !this.session.serverMoved && client === this.session.client) throw error;
        await sleep(POLL_MS, null, { signal });
      }
    }
  }

  private async signal(name: string, ...args: unknown[]): Promise<void> {
    try {
      await this.session.within((client) => client.workflow.getHandle(this.name).signal(name, ...args));
    } catch (cause) {
      throw cause instanceof WorkflowNotFoundError ? this.notRunning() : cause;
    }
  }

  /** Sends a request that is sealed with the machine's own key. One that comes twice with the same `id` is taken once. */
  async order(request: ControlRequest, { by, id = newId() }: { by?: string; id?: string } = {}): Promise<void> {
    const keys = this.session.keysFor(hostOf(this.name));
    const { status, outage } = await this.snapshot();
    if (status.state === 'ended') throw this.notRunning();
    if (outage) throw new RalphError(outage);
    const order: SealedRequest = { loop: this.name, run: status.run, id, request, by };
    try {
      const handle = this.session.client.workflow.getHandle(status.child ?? this.name);
      await withEachKey(keys, (key) =>
        this.session.within(() => handle.executeUpdate(ORDER_UPDATE, { args: [seal(key, order)] }), 60_000),
      );
    } catch (cause) {
      if (cause instanceof WorkflowNotFoundError) throw this.notRunning();
      throw cause instanceof WorkflowUpdateFailedError ? new RalphError(messageOf(cause), { cause }) : cause;
    }
  }

  private notRunning(): RalphError {
    return new RalphError(`The loop ${this.name} is not running.`);
  }
}
