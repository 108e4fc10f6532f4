// What this worker's running calls are doing and spending. It is rebuilt from their output after a restart.
import type { AgentEvent } from '../../agents/types.js';
import type { Live, RunRef } from '../../loop/facts.js';
import { commandLabel } from '../../loop/format.js';
import { addSpend, addUsd, NO_SPEND, type Spend } from '../../loop/spend.js';
import { isGuestLoop } from '../store/paths.js';
import type { Run } from '../store/run.js';

const ACTIONS_KEPT = 8;
const ACTION_CHARS = 160;

export interface RunningCall {
  readonly run: Run;
  readonly seq: number;
  spend(): Spend;
  /** What it may have spent besides, on a host that does not answer. */
  unseenUsd?(): number;
  snapshot(): Live;
}

const calls = new Set<RunningCall>();

/** Returns what takes it off the list again. */
export function track(call: RunningCall): () => void {
  calls.add(call);
  return () => void calls.delete(call);
}

export function describeEvent(event: AgentEvent, target = event.type === 'tool' ? event.target : ''): string {
  return event.type === 'tool' ? `${event.name} ${target}`.trim() : event.text;
}

export class LiveCall implements RunningCall {
  readonly close = track(this);
  private events: AgentEvent[] = [];
  private count = 0;
  private readonly verbose: boolean;

  constructor(
    readonly run: Run,
    readonly seq: number,
    readonly spend: () => Spend,
  ) {
    this.verbose = run.settings().verbose;
  }

  /** `usesTools` agents are followed by their tool calls; for the others, what they print is all there is. */
  note(events: AgentEvent[], usesTools: boolean): void {
    const shown = events.filter(({ type }) => type !== 'text' || this.verbose || !usesTools);
    if (shown.length === 0) return;
    this.count += shown.length;
    this.events = [...this.events, ...shown].slice(-ACTIONS_KEPT);
  }

  snapshot(): Live {
    const actions = this.events.map((event) => {
      const isCommand = event.type === 'tool' && event.action === 'run';
      return this.run.safe(describeEvent(event, isCommand ? commandLabel(event.target) : undefined), ACTION_CHARS);
    });
    return { seq: this.seq, actions, actionCount: this.count, spend: this.spend() };
  }
}

const callsOf = ({ loop, run }: RunRef): RunningCall[] =>
  [...calls].filter((call) => call.run.ref.loop === loop && call.run.ref.run === run);

export function liveOf(ref: RunRef, seq: number): Live | null {
  return (
    callsOf(ref)
      .find((call) => call.seq === seq)
      ?.snapshot() ?? null
  );
}

/** What all of a run's calls have spent that the ledger does not have yet. */
export function runningSpend(ref: RunRef): Spend {
  return callsOf(ref).reduce((total, call) => addSpend(total, call.spend()), NO_SPEND);
}

/** The same in dollars, for the calls of every run that this machine owns. */
export const runningCostUsd = (): number =>
  [...calls]
    .filter(({ run }) => !isGuestLoop(run.ref.loop))
    .reduce((total, call) => addUsd(total, call.spend().costUsd), 0);

/** A call at home leaves this much of a cap to the silent hosts. Calls on a pool need not: they have their shares. */
export const unseenCostUsd = (): number =>
  [...calls].reduce((total, call) => addUsd(total, call.unseenUsd?.() ?? 0), 0);
