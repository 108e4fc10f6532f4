import { CancellationScope, condition, defineSignal, setHandler } from '@temporalio/workflow';
import type { Requests } from '../loop/state.js';
import { SIGNALS } from './messages.js';

export type Signal = { name: 'STOP'; now: boolean } | { name: 'pause' | 'resume' } | { name: 'answer'; text: string };

/** The Web UI sends whatever JSON a person typed. */
function textOf(payload: unknown): string {
  const { text, answer } = (payload ?? {}) as Record<string, unknown>;
  const given = text ?? answer ?? payload ?? '';
  return (typeof given === 'string' ? given : JSON.stringify(given)).trim();
}

/** Receives signals, and lets a workflow wait until anything happens. Cancelling it is a STOP that ends the agent. */
export class Signals {
  cancelled = false;
  private happenings = 0;

  constructor(
    readonly requests: Requests = { stop: false, paused: false, answers: [] },
    private readonly onSignal: (signal: Signal) => void,
  ) {
    const on = (name: string, handler: (payload: unknown) => void): void =>
      setHandler(defineSignal<[unknown]>(name), handler);
    on(SIGNALS.stop, (payload) =>
      this.take({ name: 'STOP', now: (payload as { now?: unknown } | null)?.now === true }),
    );
    on(SIGNALS.pause, () => this.take({ name: 'pause' }));
    on(SIGNALS.resume, () => this.take({ name: 'resume' }));
    on(SIGNALS.answer, (payload) => this.take({ name: 'answer', text: textOf(payload) }));
    CancellationScope.current().cancelRequested.catch(() => {
      this.cancelled = true;
      this.take({ name: 'STOP', now: true });
    });
  }

  /** Ends the current wait. */
  wake(): void {
    this.happenings++;
  }

  async wait(untilMs: number | null): Promise<void> {
    const seen = this.happenings;
    const happened = (): boolean => this.happenings > seen;
    await (untilMs === null ? condition(happened) : condition(happened, Math.max(1, untilMs - Date.now())));
  }

  private take(signal: Signal): void {
    if (signal.name === 'STOP') this.requests.stop = true;
    else if (signal.name !== 'answer') this.requests.paused = signal.name === 'pause';
    this.onSignal(signal);
    this.wake();
  }
}
