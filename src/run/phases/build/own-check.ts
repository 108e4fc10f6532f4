// Finds a task's `Verify:` command that cannot run. It would reject any work, and the agent may not change it.
import { shellFinds, syntaxErrorIn } from '../../../host/shell.js';
import { commandLabel } from '../../../loop/format.js';
import type { Task } from '../../../tasks/types.js';
import type { Run } from '../../store/run.js';
import { programsIn } from '../../verify/programs.js';

/** By line. Every step asks about the same few. */
const syntaxErrors = new Map<string, string | null>();

function faultOf({ env, record }: Run, { title, details }: Task, line: string): string | null {
  if (/['"()<[]/.test(line) && !syntaxErrors.has(line)) syntaxErrors.set(line, syntaxErrorIn(line));
  const error = syntaxErrors.get(line);
  if (error) return `cannot be read by the shell: ${error}. Correct the line`;
  const missing = programsIn(line).find((name) => !shellFinds(name, env, record.dir));
  const words = `${title}\n${details.replaceAll(line, '')}`;
  const mayInstallIt = missing !== undefined && /\binstall/i.test(words) && words.includes(missing);
  return missing && !mayInstallIt ? `needs ${missing}, which is not on PATH. Install that, or change the line` : null;
}

/** Why the task must not be called for; null if it may. */
export function whyUnverifiable(run: Run, task: Task): string | null {
  const faults = task.verify.map((line) => {
    const fault = faultOf(run, task, line);
    return fault && `its check \`${commandLabel(line)}\` ${fault}`;
  });
  return faults.find(Boolean) ?? null;
}
