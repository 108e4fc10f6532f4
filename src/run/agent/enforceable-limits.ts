// A cap can be enforced only if the agent reports its usage. This refuses the other caps, or warns of them.
import { canPrice } from '../../agents/transcript.js';
import type { AgentAdapter } from '../../agents/types.js';
import { UsageError } from '../../loop/errors.js';
import type { Settings } from '../../settings/table.js';
import { limitsOf } from '../store/budget.js';
import type { CallResult } from '../store/calls.js';
import { quotasOfRun } from '../store/quotas.js';
import type { Run } from '../store/run.js';
import { adapterOf, type AgentChoice } from './choice.js';

const REMEDY = 'Limit the run with --max-iterations or --max-duration instead.';

/** Why the agent's dollars, or its tokens, cannot be counted; null if they can. */
function whyUncounted(settings: Settings, choice: AgentChoice, unit: 'cost' | 'tokens'): string | null {
  const reader = adapterOf(choice.outputAs);
  if (settings.interactive) return 'an interactive call reports no usage';
  if (unit === 'tokens' ? ['cost', 'tokens'].includes(reader.reports) : canPrice(reader, choice.model)) return null;
  const gaps: Partial<Record<AgentAdapter['reports'], string>> = {
    tokens: `no price is known for ${choice.model}`,
    events: `an ${reader.name} agent need not report its usage, and seldom does before a call ends`,
  };
  return gaps[reader.reports] ?? `the ${choice.name} agent reports no usage (see --agent-output)`;
}

/** Refuses a cap of this run that the agent's output gives no way to hold. */
export function requireEnforceable(settings: Settings, choice: AgentChoice): void {
  for (const cap of ['max-cost', 'max-call-cost', 'max-total-cost', 'max-tokens'] as const) {
    const why = settings[cap] > 0 && whyUncounted(settings, choice, cap === 'max-tokens' ? 'tokens' : 'cost');
    if (why) throw new UsageError(`${cap} cannot be enforced: ${why}. ${REMEDY}`);
  }
}

function whyNoWindows(settings: Settings, choice: AgentChoice): string | null {
  if (settings.interactive) return 'an interactive call reports no usage';
  return adapterOf(choice.outputAs).reportsQuota
    ? null
    : `the ${choice.name} agent does not report a subscription's windows`;
}

/** For the main agent. Another, such as a fallback that is billed by the token, may well have no window. */
export function requireReserve(settings: Settings, choice: AgentChoice): void {
  const why = settings['keep-quota'] > 0 && whyNoWindows(settings, choice);
  if (why) throw new UsageError(`keep-quota cannot be enforced: ${why}. ${REMEDY}`);
}

/** The daily and monthly caps are often set once for all projects, so they do not keep such an agent from running. */
export function describeUnenforcedCaps(run: Run, settings: Settings, choice: AgentChoice): string[] {
  const { maxDailyCostUsd, maxMonthlyCostUsd } = limitsOf(run, settings);
  const why = (maxDailyCostUsd || maxMonthlyCostUsd) && whyUncounted(settings, choice, 'cost');
  const caps = [maxDailyCostUsd && 'daily', maxMonthlyCostUsd && 'monthly'].filter(Boolean).join(' and ');
  return why ? [`The ${caps} cap cannot hold for this run's calls: ${why}.`] : [];
}

export function describeUnenforcedReserve(run: Run, settings: Settings, choice: AgentChoice): string[] {
  const why =
    whyNoWindows(settings, choice) ??
    (adapterOf(choice.outputAs).isBilledPerToken?.(run.env) && 'it is billed per token, and has no window');
  return settings['keep-quota'] > 0 && why ? [`--keep-quota does not hold for ${choice.name}: ${why}.`] : [];
}

/** What a call that went well has shown of the limits, for the run's warnings. */
export function describeUnenforcedIn(run: Run, call: CallResult): string[] {
  if (call.cut || call.trouble) return [];
  const { maxCostUsd, maxTotalCostUsd, maxDailyCostUsd, maxMonthlyCostUsd, keepQuotaPercent } = limitsOf(run);
  const isUncounted =
    call.costBasis === 'unknown' && [maxCostUsd, maxTotalCostUsd, maxDailyCostUsd, maxMonthlyCostUsd].some(Boolean);
  const isUnkept = keepQuotaPercent && !call.host && !quotasOfRun(run).some(({ agent }) => agent === call.outputAs);
  return [
    ...(isUncounted ? [`${call.agent} did not report what a call cost, so no cap on cost has counted it.`] : []),
    ...(isUnkept ? [`${call.agent} reported no window of a subscription, so --keep-quota did not hold for it.`] : []),
  ];
}
