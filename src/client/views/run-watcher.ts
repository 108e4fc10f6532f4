// Compares snapshots over time, to estimate the time left and to count a call's spend before its iteration ends.
import { addSpend, countTokens, NO_SPEND, type Spend } from '../../loop/spend.js';
import { doingOf, placeInQueue, type LoopStatus } from '../../loop/status.js';
import type { Snapshot } from '../../service/cluster/snapshot.js';

export interface LanePicture {
  iteration: number;
  title: string;
  host?: string;
  action: string;
  /** Null for an iteration that began before anyone was looking. */
  elapsedMs: number | null;
}

export interface Picture extends Pick<Snapshot, 'status' | 'outage'> {
  /** With the calls that are still running. */
  spend: Spend;
  lanes: LanePicture[];
  /** An estimate; null until a task has been finished. */
  leftMs: number | null;
}

interface Seen {
  firstMs: number;
  lastMs: number;
  fromStart: boolean;
  spend: Spend;
  /** The status's own count of tokens when the call was last seen running; null before that. */
  counted: number | null;
}

/** A loop this young began its first iteration just now. */
const JUST_STARTED_MS = 5000;

export class RunWatcher {
  private seen = new Map<number, Seen>();
  /** The run and the phase, within which a `seq` names one iteration. */
  private stage: string | null = null;

  picture({ status, live, outage }: Snapshot, nowMs: number): Picture {
    const stage = `${status.run} ${status.phase}`;
    const watching = this.stage !== null || nowMs - Date.parse(status.startedAt ?? '') < JUST_STARTED_MS;
    const kept = new Set(stage === this.stage ? [...status.current, ...status.recent].map(({ seq }) => seq) : []);
    this.seen = new Map([...this.seen].filter(([seq]) => kept.has(seq)));
    this.stage = stage;

    let spend = addSpend(NO_SPEND, status);
    const lanes = status.current.map(({ seq, iteration, title, host, waitsFor }): LanePicture => {
      const call = live.find((each) => each.seq === seq);
      const seen = this.seen.get(seq) ?? {
        firstMs: nowMs,
        lastMs: nowMs,
        fromStart: watching,
        spend: NO_SPEND,
        counted: null,
      };
      this.seen.set(seq, seen);
      seen.lastMs = nowMs;
      if (call) seen.counted = countTokens(status.tokens);
      // Another lane's verdict brings new totals, which hold every call that has ended.
      else if (seen.counted !== countTokens(status.tokens)) seen.spend = NO_SPEND;
      if (call?.spend && isNoLess(call.spend, seen.spend)) seen.spend = call.spend;
      spend = addSpend(spend, seen.spend);
      const action =
        (waitsFor && `waiting for ${waitsFor}`) ??
        placeInQueue(status, seq) ??
        (call && doingOf(call)) ??
        (seen.counted !== null && !call ? 'checking the work' : 'working');
      return { iteration, title, host, action, elapsedMs: seen.fromStart ? nowMs - seen.firstMs : null };
    });
    return { status, outage, spend, lanes, leftMs: this.estimate(status, lanes) };
  }

  /** The open tasks at the pace of the last iterations, failed ones included. */
  private estimate({ recent, tasks, parallel }: LoopStatus, lanes: LanePicture[]): number | null {
    const done = recent.filter(({ verdict }) => verdict === 'done').length;
    const reachable = tasks.open - tasks.blocked;
    if (done === 0 || reachable <= 0) return null;
    const durations = recent.map(({ seq, call }) => {
      const { firstMs = 0, lastMs = 0 } = this.seen.get(seq) ?? {};
      // What was watched includes the checks; the status knows only the call.
      return Math.max(lastMs - firstMs, call?.durationMs ?? 0);
    });
    const taskMs = sum(durations) / done;
    const behindMs = sum(lanes.map(({ elapsedMs }) => Math.min(elapsedMs ?? 0, 0.9 * taskMs)));
    return Math.max(1, (taskMs * reachable - behindMs) / Math.min(parallel, reachable));
  }
}

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

/** A review's count starts from nothing, and must not take the place of the larger call before it. */
const isNoLess = (a: Spend, b: Spend): boolean =>
  countTokens(a.tokens) >= countTokens(b.tokens) || a.costUsd > b.costUsd;
