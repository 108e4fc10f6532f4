import { agentCommand } from '../agent/command.js';
import { PHASE_RULES } from '../phases/registry.js';
import { callSpecFor } from '../steps/call/call-spec.js';
import { NO_WORK } from '../store/work.js';
import { workDirOf } from '../workspace/work-dir.js';
import { firstContext } from './preflight.js';
import type { PlannedRun } from './request.js';

export interface DryRun {
  /** Null when there is nothing to do. */
  prompt: string | null;
  command: string[];
  checks: string[];
}

/** What the first call would be. Nothing is run or written. */
export async function dryRun(planned: PlannedRun): Promise<DryRun> {
  const context = await firstContext(planned);
  const { run, location, state } = context;
  const checks = state.checks.flatMap(({ command, hidden }) => (hidden ? [] : run.redact(command)));
  const [task] = PHASE_RULES[run.phase].queue(context).ready;
  if (!task) return { prompt: null, command: [], checks };
  const place = { workDir: workDirOf(context), waiting: NO_WORK };
  const spec = await callSpecFor(context, { task, iteration: 1, useFallback: false }, place, []);
  const { argv } = agentCommand(run, location, run.path('calls', 'first'), spec);
  return {
    prompt: run.redact(spec.prompt),
    command: argv.map((arg) => (arg === spec.prompt ? '<prompt>' : run.redact(arg))),
    checks,
  };
}
