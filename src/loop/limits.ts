import type { Limits, Totals } from './facts.js';
import { formatUsd, plural } from './format.js';
import { countTokens } from './spend.js';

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
  if (limits.maxTokens > 0 && countTokens(tokens) >= limits.maxTokens) {
    return `Used ${countTokens(tokens)} of the ${limits.maxTokens} tokens allowed (max-tokens).`;
  }
  return limits.deadlineMs > 0 && nowMs >= limits.deadlineMs ? 'The time allowed is used up (max-duration).' : null;
}

/** The dollars left under the run's and the checkout's caps; Infinity without either. */
export function remainingUsd(limits: Limits, totals: Totals): number {
  return Math.min(
    limits.maxCostUsd > 0 ? limits.maxCostUsd - totals.spend.costUsd : Infinity,
    limits.maxTotalCostUsd > 0 ? limits.maxTotalCostUsd - totals.checkoutCostUsd : Infinity,
  );
}

export function iterationLimit({ maxIterations }: Limits, used: number): string | null {
  const reached = maxIterations > 0 && used >= maxIterations;
  return reached ? `Used the ${plural(maxIterations, 'iteration')} allowed (max-iterations).` : null;
}
