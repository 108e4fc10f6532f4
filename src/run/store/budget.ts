// What a run may use, and what it has used.
import { existsSync } from 'node:fs';
import { loopNameOf } from '../../host/home.js';
import type { Limits, Totals } from '../../loop/facts.js';
import { spentLimit } from '../../loop/limits.js';
import { addSpend, addUsd, NO_SPEND, type Spend } from '../../loop/spend.js';
import { homeSpend, readHomeCaps } from './home-caps.js';
import { Ledger } from './ledger.js';
import { isGuestLoop, listRequestLoops } from './paths.js';
import type { Run } from './run.js';

/** The old tests on the new code, and the new tests on the old code. */
const EVIDENCE_RUNS = 2;

/** A cap of 0 is none. */
export const lowerCap = (one: number, other: number): number => (one && other ? Math.min(one, other) : one || other);

export function limitsOf(run: Run, settings = run.settings()): Limits {
  const parallel = run.phase === 'build' ? settings.parallel : 1;
  const pool = run.phase === 'build' ? settings.pool : undefined;
  // A call on a pool counts against the caps of the machine that owns its run.
  const home = isGuestLoop(run.ref.loop) ? { dayUsd: 0, monthUsd: 0 } : readHomeCaps();
  return {
    maxIterations: settings['max-iterations'],
    maxCostUsd: settings['max-cost'],
    maxTotalCostUsd: settings['max-total-cost'],
    maxDailyCostUsd: lowerCap(settings['max-daily-cost'], home.dayUsd),
    maxMonthlyCostUsd: lowerCap(settings['max-monthly-cost'], home.monthUsd),
    maxTokens: settings['max-tokens'],
    keepQuotaPercent: settings['keep-quota'],
    deadlineMs: settings['max-duration'] && run.record.startedAtMs + settings['max-duration'],
    maxNoProgress: settings['max-no-progress'],
    maxFailures: settings['max-failures'],
    maxAttempts: settings['max-attempts'],
    maxRetries: settings['max-retries'],
    retryDelayMs: settings['retry-delay'],
    cooldownMs: settings.cooldown,
    parallel,
    ...(pool && { pool }),
    checkSlots: settings['check-slots'] || parallel + EVIDENCE_RUNS,
    hasFallback: settings['fallback-agent'] !== undefined,
    review: settings.review && (run.phase === 'build' || run.phase === 'prompt'),
    notify: Boolean(settings['notify-url'] ?? settings['notify-cmd']),
  };
}

/** Whether tasks are built in lanes, and not in the folder that has the branch. */
export function usesLanes(run: Run): boolean {
  const { parallel, pool } = limitsOf(run);
  return parallel > 1 || pool !== undefined;
}

/** A checkout shares its total with the requests that were added in it. Each issue has its own. */
function checkoutCostUsd(run: Run): number {
  const { loop, dir } = run.record;
  const requests = run.settings()['max-total-cost'] > 0 ? listRequestLoops(loop) : [];
  const family = requests.length > 0 && existsSync(dir) ? [loopNameOf(dir), ...requests] : [];
  return (family.includes(loop) ? family : [loop]).map((each) => Ledger.of(each).costUsd).reduce(addUsd, 0);
}

/** What the ledger says, plus `running` for the run's calls that are not in it yet, and `allRunningUsd` for every loop's. */
export function totalsOf(run: Run, running: Spend = NO_SPEND, allRunningUsd = running.costUsd): Totals {
  const { ref, record } = run;
  const { maxDailyCostUsd, maxMonthlyCostUsd } = limitsOf(run);
  const ledger = Ledger.of(ref.loop);
  return {
    spend: [ledger.usedBy(ref.run).spend, running].reduce(addSpend, record.carried.spend),
    checkoutCostUsd: addUsd(checkoutCostUsd(run), running.costUsd),
    ...((maxDailyCostUsd || maxMonthlyCostUsd) && { home: homeSpend(allRunningUsd) }),
  };
}

/** Whether the run's money or tokens are used up. */
export function isSpent(run: Run, running: Spend = NO_SPEND, allRunningUsd = running.costUsd): boolean {
  return spentLimit({ ...limitsOf(run), deadlineMs: 0 }, totalsOf(run, running, allRunningUsd), 0) !== null;
}

export function isPastDeadline(run: Run): boolean {
  const { deadlineMs } = limitsOf(run);
  return deadlineMs > 0 && Date.now() >= deadlineMs;
}

export function iterationsUsed({ ref, record }: Run): number {
  return record.carried.iterations + Ledger.of(ref.loop).usedBy(ref.run).iterations;
}
