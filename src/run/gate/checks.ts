import { join } from 'node:path';
import { commandLabel, listSome } from '../../loop/format.js';
import { fenced } from '../prompt/brief.js';
import type { Run } from '../run.js';
import type { CheckState } from '../store/memory.js';
import { runShell, type CommandResult, type Place } from './commands.js';

export interface CheckResult extends CommandResult {
  command: string;
}

/** Runs every check, so that one iteration can repair all that is wrong. */
export async function runChecks(run: Run, place: Place, logDir: string, commands: string[]): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const [index, command] of commands.entries()) {
    results.push({ command, ...(await runShell(run, place, join(logDir, `check-${index + 1}`), command)) });
  }
  return results;
}

/** Checks that were passing and that this work broke. */
export function broken(results: CheckResult[], known: CheckState[]): CheckResult[] {
  return results.filter(({ command, passed }) => !passed && known.some((it) => it.command === command && it.enforced));
}

/** The checks once work with these results is accepted. None is ever dropped. */
export function checksAfter(known: CheckState[], results: CheckResult[]): CheckState[] {
  const states = results.map(({ command, passed }) => ({ command, passing: passed, enforced: passed }));
  return [...new Map([...known, ...states].map((state) => [state.command, state])).values()];
}

export function nameFailures(failures: CheckResult[]): string {
  return `${listSome(failures.map(({ command, how }) => `\`${commandLabel(command)}\` (${how})`))} failed`;
}

export function showFailures(failures: CheckResult[]): string {
  return failures
    .map(({ command, how, excerpt }) => `\`${command}\` failed (${how}):\n\n${fenced(excerpt)}`)
    .join('\n\n');
}
