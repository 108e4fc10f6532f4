// What `undo` and `land` share: the settings that their checks run with, Ctrl+C, and telling a running loop.
import { EXIT_CODES } from '../loop/outcomes.js';
import { DecisionRun, type CheckReport } from '../run/decisions/decision-run.js';
import { planRun } from '../run/start/request.js';
import { halt } from '../run/store/halt.js';
import type { Invocation } from './invocation.js';
import { inheritedFlags, recordOf, tellLoop, type LocalProject } from '../service/projects/project.js';
import { say } from './terminal.js';
import type { Line } from './views/status-text.js';

/** `builtIn` names the run whose flags apply, as they do for `retry`. */
export async function decideHere<T extends { notes: string[] }>(
  invocation: Invocation,
  project: LocalProject,
  builtIn: string | undefined,
  decide: (run: DecisionRun) => Promise<T>,
): Promise<T> {
  const { env } = invocation;
  const inherited = inheritedFlags(recordOf(project.loop, builtIn), env);
  const flags = { ...inherited, 'max-duration': 0, parallel: 1, ...invocation.flags };
  const { record } = await planRun({ dir: project.dir, words: ['build'], flags, env });
  const run = new DecisionRun(record, () => say('Waiting for another landing in this checkout…', 'dim'));
  // Its checks run in sessions of their own, which the terminal's signal does not reach.
  const stop = (): void => halt(run);
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, stop);
  try {
    const result = await decide(run);
    // The decision stands either way: a loop reads its plan again before each call.
    await tellLoop(invocation, project).catch(() => false);
    return result;
  } finally {
    for (const signal of ['SIGINT', 'SIGTERM']) process.off(signal, stop);
  }
}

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
