// What a loop needs of the project.
import { BROWSER_REMEDY, findBrowser, NO_BROWSER } from '../../../host/browser.js';
import { findRepository } from '../../../host/git/repository.js';
import { findApp } from '../../../run/plan/guide.js';
import { describeUnchecked, findChecks } from '../../../run/plan/project-files.js';
import { readProjectTasks } from '../../../run/plan/project-tasks.js';
import { findTaskFile, noTaskFileRemedy, PLAN_FIRST, readTaskText } from '../../../run/plan/task-source.js';
import { describePile, waitingBranchesIn } from '../../../run/report/old-runs.js';
import { preflight } from '../../../run/start/preflight.js';
import { planRun } from '../../../run/start/request.js';
import { listLoops } from '../../../run/store/paths.js';
import type { Resolved } from '../../../settings/resolve.js';
import type { Settings } from '../../../settings/table.js';
import { parsePlan } from '../../../tasks/registry.js';
import { survey } from '../../../tasks/select.js';
import type { Place } from '../../context.js';
import { loopHere } from '../../projects/names.js';
import { ok, problem, warning, type Finding } from './finding.js';
import { missingProgram } from './programs.js';

export function checkConfig({ sources }: Resolved): Finding[] {
  const places = new Set(Object.values(sources).map((source) => source.replace(/:(\d+| \w+)$/, '')));
  places.delete('default');
  return [ok(places.size > 0 ? `Settings come from ${[...places].join(', ')}.` : 'Every setting has its default.')];
}

export async function checkTasks(settings: Settings, dir: string, env: NodeJS.ProcessEnv): Promise<Finding[]> {
  const file = findTaskFile({ dir, settings, env, branch: (await findRepository(dir, env))?.branch ?? null });
  if (file === null) return [warning('No task file was found.', noTaskFileRemedy(dir, settings))];
  const text = readTaskText(dir, file);
  if (text === null) return [warning(`${file} does not exist.`, PLAN_FIRST)];
  const plan = parsePlan(file, text);
  if (plan.reading === 'empty') return [warning(`${file} has no tasks yet.`, PLAN_FIRST)];
  const look = `Edit ${file}; \`ralph-client tasks\` shows how it is read.`;
  const faults = plan.problems.map((text) => warning(text, look));
  if (plan.reading === 'free-form') {
    const remedy = 'Write each task as `- [ ] title`, so that ralph-client can pick and verify them.';
    return [warning(`${file} has no list of tasks that can be read for sure.`, remedy), ...faults];
  }
  const { total, open, ready } = survey(plan);
  const counts = `${file} (${plan.format}): ${open} open of ${total}`;
  return [open > 0 && ready.length === 0 ? warning(`${counts}, and none can start.`, look) : ok(counts), ...faults];
}

/** A missing program is no problem in a project that is yet to be built. */
export function checkChecks(settings: Settings, dir: string, env: NodeJS.ProcessEnv): Finding[] {
  const { commands, source } = findChecks(dir, settings);
  const remedy = 'List a command under Validation in AGENTS.md, or set validate in ralph.toml.';
  if (commands.length === 0) return [warning('No checks are known, so work will be unverified.', remedy)];
  const unchecked = describeUnchecked(dir, commands).map((text) => warning(text, remedy));
  const findings = commands.map((command) => {
    const missing = missingProgram(command, env, dir);
    if (!missing) return ok(`${command} (from ${source})`);
    const text = `\`${command}\` needs ${missing}, which was not found.`;
    return missing.includes('/')
      ? warning(text, `Create it as an executable file, or correct the check in ${source}.`)
      : problem(text, `Install ${missing}, or correct the check in ${source}.`);
  });
  return [...findings, ...unchecked];
}

export function checkApp(settings: Settings, dir: string, env: NodeJS.ProcessEnv): Finding[] {
  const [app, browser] = [findApp([dir], settings), findBrowser(env)];
  if (!app) return [];
  const pages = browser
    ? ok(`Pages are opened in ${browser}.`)
    : warning(`${NO_BROWSER}, so pages would be tried by HTTP alone.`, BROWSER_REMEDY);
  return [ok(`${app.command} (${app.paths.join(', ')})`), pages];
}

/** Whatever else `start` would refuse. */
export async function checkStart({ dir, flags, env }: Place): Promise<Finding[]> {
  const planned = await planRun({ dir, flags, env, words: ['all'] });
  await preflight(planned);
  return [ok(`\`ralph-client start all\` can begin, and would run: ${planned.record.phases.join(', ')}.`)];
}

export async function checkOldRuns(dir: string, env: NodeJS.ProcessEnv): Promise<Finding[]> {
  const loop = listLoops().length > 0 ? loopHere(dir) : null;
  if (!loop) return [];
  const project = readProjectTasks(loop, dir);
  const pile = describePile(project, await waitingBranchesIn(dir, project, env));
  return pile ? [warning(pile, '`ralph-client clean` removes them, and keeps work that waits for a decision.')] : [];
}
