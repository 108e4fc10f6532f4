// Before a start: lists the agents that a run will call, and checks that its caps can be enforced with them.
import { formatDuration, formatUsd, plural } from '../../loop/format.js';
import type { Settings } from '../../settings/table.js';
import { adapterOf, chooseAgent } from '../agent/choice.js';
import { agentsOf } from '../agent/escalation.js';
import {
  describeUnenforcedCaps,
  describeUnenforcedReserve,
  requireEnforceable,
  requireReserve,
} from '../agent/enforceable-limits.js';
import { BUILT_IN, promptSourceOf } from '../agent/prompt-source.js';
import { limitsOf } from '../store/budget.js';
import type { RunRecord } from '../store/run-record.js';
import { Run } from '../store/run.js';

interface PhaseAgents {
  lines: string[];
  /** Sentences on what does not hold. */
  unheldCaps: string[];
  unheldReserve: string[];
  keepsQuota: boolean;
}

function checkPhase(run: Run): PhaseAgents {
  const source = promptSourceOf(run);
  const settings = run.settings(source.settings);
  const { review } = limitsOf(run, settings);
  const [all, main] = [agentsOf(run, settings), chooseAgent(settings, 'main', run.env, run.record.dir)];
  for (const agent of all) requireEnforceable(settings, agent);
  requireReserve(settings, main);
  const second = [(review || settings.audit) && 'Reviewer', settings.acceptance && 'Tester'].filter(Boolean);
  const labels = { main: 'Agent', fallback: 'Fallback', review: second.join(' and ') };
  const lines = all.flatMap(({ role, name, model }) =>
    role
      ? `${labels[role]}: ${[name, model].filter(Boolean).join(', ')} (${adapterOf(name).credential(run.envOfAgent(adapterOf(name)))})`
      : [],
  );
  return {
    lines: [...lines, ...(source.from === BUILT_IN ? [] : [`Prompt: ${source.from}`])],
    unheldCaps: all.flatMap((agent) => describeUnenforcedCaps(run, settings, agent)),
    unheldReserve: all.flatMap((agent) => describeUnenforcedReserve(run, settings, agent)),
    keepsQuota: describeUnenforcedReserve(run, settings, main).length === 0,
  };
}

function describeLimits(run: Run, settings: Settings, phases: PhaseAgents[]): string {
  const { maxDailyCostUsd, maxMonthlyCostUsd } = limitsOf(run);
  const holdsCaps = phases.every(({ unheldCaps }) => unheldCaps.length === 0);
  const limits = [
    settings['max-iterations'] && plural(settings['max-iterations'], 'iteration'),
    settings['max-cost'] && formatUsd(settings['max-cost']),
    settings['max-total-cost'] && `${formatUsd(settings['max-total-cost'])} for this checkout`,
    holdsCaps && maxDailyCostUsd && `${formatUsd(maxDailyCostUsd)} a day for all projects`,
    holdsCaps && maxMonthlyCostUsd && `${formatUsd(maxMonthlyCostUsd)} a month for all projects`,
    settings['max-tokens'] && `${settings['max-tokens']} tokens`,
    phases.every(({ keepsQuota }) => keepsQuota) &&
      settings['keep-quota'] &&
      `${settings['keep-quota']}% of the quota kept`,
    settings['max-duration'] && formatDuration(settings['max-duration']),
  ];
  return `Limits: ${limits.filter(Boolean).join(', ') || 'none'}`;
}

/** Throws where an agent is missing, or a limit of this run cannot be held. Returns what to tell of each. */
export function checkAgents(record: RunRecord): { lines: string[]; limits: string[] } {
  const phases = record.phases.map((phase) => checkPhase(new Run(record, phase)));
  const run = new Run(record, record.phases[0] ?? 'build');
  const unheld = new Set(phases.flatMap(({ unheldCaps, unheldReserve }) => [...unheldCaps, ...unheldReserve]));
  return {
    lines: [...new Set(phases.flatMap(({ lines }) => lines))],
    limits: [describeLimits(run, run.settings(), phases), ...unheld],
  };
}
