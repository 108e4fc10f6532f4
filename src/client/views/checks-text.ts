// The lines about the checks in the output of `undo` and `land`.
import { EXIT_CODES } from '../../loop/outcomes.js';
import type { CheckReport } from '../../run/decisions/decision-run.js';
import type { Line } from './status-text.js';

/** `lead` begins the sentence about a check that fails. */
export function checkLines(checks: CheckReport[], lead: string): Line[] {
  const failed = checks.filter(({ passed }) => !passed);
  if (failed.length === 0) return [[checks.length > 0 ? 'The checks pass.' : 'No checks are known.']];
  return failed.flatMap(({ command, output }): Line[] => [
    [`${lead} \`${command}\` fails:`, 'red'],
    [output.trimEnd()],
  ]);
}

export const exitCodeFor = (checks: CheckReport[]): number =>
  checks.every(({ passed }) => passed) ? 0 : EXIT_CODES['needs-human'];
