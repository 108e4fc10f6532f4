import type { Limits, Totals } from './facts.js';
import { formatUsd, plural } from './format.js';
import { countTokens } from './spend.js';

interface HomeCap {
  setting: string;
  period: string;
  capUsd: number;
  spentUsd: number;
}

function homeCaps({ maxDailyCostUsd = 0, maxMonthlyCostUsd = 0 }: Limits, { home }: Totals): HomeCap[] {
  const caps = [
    { setting: 'max-daily-cost', period: 'today', capUsd: maxDailyCostUsd, spentUsd: home?.dayUsd ?? 0 },
    { setting: 'max-monthly-cost', period: 'this month', capUsd: maxMonthlyCostUsd, spentUsd: home?.monthUsd ?? 0 },
  ];
  return caps.filter(({ capUsd }) => capUsd > 0);
}

/** The daily or monthly cap that is used up, as a sentence. */
export function reachedHomeCap(limits: Limits, totals: Totals): string | null {
  const reached = homeCaps(limits, totals).find(({ capUsd, spentUsd }) => spentUsd >= capUsd);
  if (!reached) return null;
  const [spent, cap] = [reached.spentUsd, reached.capUsd].map(formatUsd);
  return `All projects together have spent ${spent} of the ${cap} allowed ${reached.period} (${reached.setting}).`;
}

/** The money, token or time limit that is used up, as a sentence; null while all hold. */
export function spentLimit(limits: Limits, totals: Totals, nowMs: number): string | null {
  const { costUsd, tokens } = totals.spend;
  if (limits.maxCostUsd > 0 && costUsd >= limits.maxCostUsd) {
    return `Spent ${formatUsd(costUsd)} of the ${formatUsd(limits.maxCostUsd)} allowed (max-cost).`;
  }
  if (limits.maxTotalCostUsd > 0 && totals.checkoutCostUsd >= limits.maxTotalCostUsd) {
    const [spent, cap] = [totals.checkoutCostUsd, limits.maxTotalCostUsd].map(formatUsd);
    return `This checkout has spent ${spent} of the ${cap} allowed (max-total-cost).`;
  }
  const homeCap = reachedHomeCap(limits, totals);
  if (homeCap) return homeCap;
  if (limits.maxTokens > 0 && countTokens(tokens) >= limits.maxTokens) {
    return `Used ${countTokens(tokens)} of the ${limits.maxTokens} tokens allowed (max-tokens).`;
  }
  return limits.deadlineMs > 0 && nowMs >= limits.deadlineMs ? 'The time allowed is used up (max-duration).' : null;
}

/** The dollars left under the run's, the checkout's and the home's caps; Infinity without any. */
export function remainingUsd(limits: Limits, totals: Totals): number {
  return Math.min(
    limits.maxCostUsd > 0 ? limits.maxCostUsd - totals.spend.costUsd : Infinity,
    limits.maxTotalCostUsd > 0 ? limits.maxTotalCostUsd - totals.checkoutCostUsd : Infinity,
    ...homeCaps(limits, totals).map(({ capUsd, spentUsd }) => capUsd - spentUsd),
  );
}

export function iterationLimit({ maxIterations }: Limits, used: number): string | null {
  const reached = maxIterations > 0 && used >= maxIterations;
  return reached ? `Used the ${plural(maxIterations, 'iteration')} allowed (max-iterations).` : null;
}
