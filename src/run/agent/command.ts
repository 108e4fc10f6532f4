import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { artifactsIn } from '../../agents/scratch-folders.js';
import type { Command } from '../../host/process/supervise.js';
import { remainingUsd } from '../../loop/limits.js';
import { sandboxed, type Place } from '../exec/sandbox.js';
import { limitsOf, totalsOf } from '../store/budget.js';
import type { CallSpec } from '../store/calls.js';
import type { Run } from '../store/run.js';
import { adapterOf } from './choice.js';

export const scratchOf = (callDir: string): string => join(callDir, 'scratch');

/** The command line for a call, with the budget and the time that are left now. */
export function agentCommand(run: Run, place: Place, callDir: string, spec: CallSpec): Command {
  const settings = run.settings();
  const limits = limitsOf(run, settings);
  const adapter = adapterOf(spec.agent.name);
  const budgetUsd = Math.min(
    remainingUsd(limits, totalsOf(run)),
    settings['max-call-cost'] || Infinity,
    spec.share?.usd ?? Infinity,
  );
  const env = {
    ...run.envOfAgent(adapter),
    ...place.variables,
    ...spec.variables,
    PWD: place.dir,
    RALPH_ARTIFACTS: artifactsIn(scratchOf(callDir)),
  };
  const invocation = adapter[spec.interactive ? 'interactive' : 'headless']({
    ...spec.agent,
    prompt: spec.prompt,
    cwd: place.dir,
    scratchDir: scratchOf(callDir),
    env,
    permission: spec.permission,
    allowedCommands: spec.allowedCommands,
    budgetUsd: adapter.acceptsBudget && budgetUsd > 0 && budgetUsd < Infinity ? budgetUsd : undefined,
  });
  const untilDeadlineMs = limits.deadlineMs ? Math.max(1, limits.deadlineMs - Date.now()) : Infinity;
  const timeoutMs = Math.min(settings['agent-timeout'] || Infinity, untilDeadlineMs);
  const command: Command = {
    argv: invocation.argv,
    cwd: place.dir,
    env: { ...env, ...invocation.env },
    stdin: spec.prompt,
    timeoutMs: timeoutMs === Infinity ? 0 : timeoutMs,
  };
  return sandboxed(run, place, command, [scratchOf(callDir), ...adapter.stateDirs(env)]);
}

/** An agent in the sandbox cannot make its own state folders, since their parent is read-only. */
export function makeStateDirs(run: Run, spec: CallSpec): void {
  if (!run.settings().sandbox) return;
  const folders = adapterOf(spec.agent.name).stateDirs(run.env);
  for (const dir of folders.filter((path) => !/.\.\w+$/.test(basename(path)))) mkdirSync(dir, { recursive: true });
}
