import { NOTHING_UNLANDED } from '../../host/workspace/types.js';
import { agentCommand } from '../agent/command.js';
import { MODES } from '../modes/registry.js';
import { callSpecFor } from '../prompt/call-spec.js';
import { firstScene } from './preflight.js';
import type { PlannedRun } from './request.js';

export interface DryRun {
  /** Null when there is nothing to do. */
  prompt: string | null;
  command: string[];
  checks: string[];
}

/** What the first call would be. Nothing is run or written. */
export function dryRun(planned: PlannedRun): DryRun {
  const scene = firstScene(planned);
  const { run, site, memory } = scene;
  const checks = memory.checks.map(({ command }) => run.redact(command));
  const [task] = MODES[run.phase].board(scene).ready;
  if (!task) return { prompt: null, command: [], checks };
  const spec = callSpecFor(scene, { task, iteration: 1, useFallback: false }, NOTHING_UNLANDED, []);
  const { argv } = agentCommand(run, site, run.path('calls', 'first'), spec);
  return {
    prompt: run.redact(spec.prompt),
    command: argv.map((arg) => (arg === spec.prompt ? '<prompt>' : run.redact(arg))),
    checks,
  };
}
