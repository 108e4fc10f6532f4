// A folder's plan as a run would read it, whether or not one ever has.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homePath, loopNameOf } from '../../host/home.js';
import { RalphError } from '../../loop/errors.js';
import { describeUnchecked, findChecks } from '../../run/plan/project-files.js';
import { findTaskFile, namedTaskFile, noTaskFileRemedy, readTaskText } from '../../run/plan/task-source.js';
import type { NextStep } from '../../run/report/next-steps.js';
import type { TaskRecord } from '../../run/report/task-record.js';
import { checkoutPath } from '../../run/store/paths.js';
import { resolveSettings } from '../../settings/resolve.js';
import { parsePlan } from '../../tasks/registry.js';
import type { Plan } from '../../tasks/types.js';
import type { Place } from '../context.js';
import { nextStepsIn } from './next-steps.js';

export { SeveralTaskFiles } from '../../run/plan/task-source.js';

interface PlanReading {
  file: string;
  plan: Plan;
  checks: string[];
  /** Where the checks come from. */
  source: string | null;
  warnings: string[];
  /** By id, for the tasks that have a history. */
  histories: Map<string, TaskRecord>;
  next: NextStep[];
}

/** Loading the git libraries would take longer than the rest of this command. */
function currentBranch(dir: string): string | null {
  try {
    return (
      execFileSync('git', ['branch', '--show-current'], { cwd: dir, encoding: 'utf8', stdio: 'pipe' }).trim() || null
    );
  } catch {
    return null;
  }
}

/** The code for it loads only where a loop has run, which keeps a first look fast. */
async function readHistories(dir: string, file: string): Promise<PlanReading['histories']> {
  if (!existsSync(homePath('checkouts')) || !existsSync(checkoutPath(loopNameOf(dir)))) return new Map();
  return (await import('../../run/report/task-record.js')).taskRecords(loopNameOf(dir), dir, file);
}

/** The file that a person has `named`, or `chosen` among several, or else the one that is found. */
export async function readPlan(
  { dir, flags, env }: Place,
  { named, chosen }: { named?: string; chosen?: string },
): Promise<PlanReading> {
  const { settings } = resolveSettings(dir, flags, env);
  const file =
    (named && namedTaskFile(dir, named)) ?? chosen ?? findTaskFile({ dir, settings, env, branch: currentBranch(dir) });
  if (file === null) throw new RalphError(`No task file was found. ${noTaskFileRemedy(dir, settings)}`);
  const text = readTaskText(dir, file);
  if (text === null) throw new RalphError(`The task file ${file} does not exist.`);
  const plan = parsePlan(file, text);
  const { commands: checks, source } = findChecks(dir, settings);
  const warnings = describeUnchecked(dir, [...checks, ...settings['hidden-check']]);
  const histories = await readHistories(dir, file);
  const isAnySetAside = [...histories.values()].some(({ setAside }) => setAside !== null);
  const next = isAnySetAside ? await nextStepsIn(loopNameOf(dir)) : [];
  return { file, plan, checks, source, warnings, histories, next };
}
