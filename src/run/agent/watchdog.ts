import type { Transcript } from '../../agents/types.js';
import type { CallCut } from '../../loop/facts.js';
import { countTokens, type Spend } from '../../loop/spend.js';
import { lastChangeMs } from '../workspace/read-folder.js';
import type { WorkDir } from '../workspace/work-dir.js';
import { isPastDeadline, isSpent } from '../store/budget.js';
import type { Share } from '../store/calls.js';
import { isHalted } from '../store/halt.js';
import type { Run } from '../store/run.js';
import { runningCostUsd, runningSpend, unseenCostUsd } from './live.js';

/** A longer gap between two looks means that this machine slept, and the agent with it. */
const LONGEST_TICK_MS = 1000;

const hasUsedUp = ({ usd, tokens }: Share, spend: Spend): boolean =>
  spend.costUsd >= (usd ?? Infinity) || countTokens(spend.tokens) >= (tokens ?? Infinity);

/** Says when a running call must be ended. The supervisor holds `agent-timeout` by itself. */
export class Watchdog {
  private idleMs = 0;
  private lookedAtMs = Date.now();
  private activeAtMs = Date.now();

  constructor(
    private readonly run: Run,
    private readonly transcript: Transcript,
    private readonly workDir: WorkDir,
    private readonly share?: Share,
  ) {}

  async look(active: boolean): Promise<CallCut | null> {
    const { run, transcript } = this;
    if (isHalted(run)) return 'stop';
    if (transcript.fatal()) return 'fatal';
    // The last event often brings the bill. Ending the call then would save nothing, and lose what was paid for.
    if (!transcript.isComplete() && this.isOverCap()) return 'budget';
    if (isPastDeadline(run)) return 'timeout';
    return (await this.isIdle(active, run.settings()['idle-timeout'])) ? 'idle' : null;
  }

  private isOverCap(): boolean {
    const { run, transcript } = this;
    const callCap = run.settings()['max-call-cost'];
    if (callCap > 0 && transcript.spend().costUsd >= callCap) return true;
    if (this.share && hasUsedUp(this.share, transcript.spend())) return true;
    return isSpent(run, runningSpend(run.ref), runningCostUsd() + unseenCostUsd());
  }

  private async isIdle(active: boolean, timeoutMs: number): Promise<boolean> {
    const nowMs = Date.now();
    this.idleMs = active ? 0 : this.idleMs + Math.min(nowMs - this.lookedAtMs, LONGEST_TICK_MS);
    this.lookedAtMs = nowMs;
    if (active) this.activeAtMs = nowMs;
    if (timeoutMs === 0 || this.idleMs < timeoutMs) return false;
    // A silent agent may still be editing.
    const changedAtMs = Math.min(nowMs, await lastChangeMs(this.workDir));
    if (changedAtMs <= this.activeAtMs) return true;
    this.activeAtMs = changedAtMs;
    this.idleMs = nowMs - changedAtMs;
    return false;
  }
}
