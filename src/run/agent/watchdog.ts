import type { Transcript } from '../../agents/types.js';
import type { Workspace } from '../../host/workspace/types.js';
import type { CallCut } from '../../loop/facts.js';
import type { Run } from '../run.js';
import { runningSpend } from './live.js';

/** A longer gap between two looks means that this machine slept, and the agent with it. */
const LONGEST_TICK_MS = 1000;

/** Says when a running call must be ended. The supervisor holds `agent-timeout` by itself. */
export class Watchdog {
  private idleMs = 0;
  private lookedAtMs = Date.now();
  private activeAtMs = Date.now();

  constructor(
    private readonly run: Run,
    private readonly transcript: Transcript,
    private readonly workspace: Workspace,
  ) {}

  async look(active: boolean): Promise<CallCut | null> {
    const { run, transcript } = this;
    if (run.halted) return 'stop';
    if (transcript.fatal()) return 'fatal';
    const settings = run.settings();
    const limits = run.limits(settings);
    const callCap = settings['max-call-cost'];
    if (callCap > 0 && transcript.spend().costUsd >= callCap) return 'budget';
    if (run.isSpent(runningSpend(run.ref))) return 'budget';
    if (limits.deadlineMs > 0 && Date.now() >= limits.deadlineMs) return 'timeout';
    return (await this.isIdle(active, settings['idle-timeout'])) ? 'idle' : null;
  }

  private async isIdle(active: boolean, timeoutMs: number): Promise<boolean> {
    const nowMs = Date.now();
    this.idleMs = active ? 0 : this.idleMs + Math.min(nowMs - this.lookedAtMs, LONGEST_TICK_MS);
    this.lookedAtMs = nowMs;
    if (active) this.activeAtMs = nowMs;
    if (timeoutMs === 0 || this.idleMs < timeoutMs) return false;
    // A silent agent may still be editing.
    const changedAtMs = Math.min(nowMs, await this.workspace.lastChangeMs());
    if (changedAtMs <= this.activeAtMs) return true;
    this.activeAtMs = changedAtMs;
    this.idleMs = nowMs - changedAtMs;
    return false;
  }
}
