// The tests that a host must pass before it gets any of a run's work. None of them calls a model.
import { findBrowser, NO_BROWSER } from '../../host/browser.js';
import { readText } from '../../host/files.js';
import { requireSandbox } from '../../host/process/sandbox.js';
import { shellFinds } from '../../host/shell.js';
import { RalphError } from '../../loop/errors.js';
import { adapterOf, type AgentChoice } from '../agent/choice.js';
import { logFilesIn, runCommand } from '../exec/command.js';
import { removeWhole } from '../git/worktrees.js';
import type { PoolProject } from '../pool/messages.js';
import { hashOfTests } from '../pool/pool.js';
import { newId } from '../store/paths.js';
import type { PhaseContext } from '../store/phase-state.js';
import { supplyFor } from '../verify/check-commit.js';
import { labelOf, nameFailures, type CheckResult } from '../verify/check-result.js';
import { runChecks } from '../verify/checks.js';
import { programsIn } from '../verify/programs.js';
import type { Guest } from './guest.js';

const LOGIN_QUERY_MS = 60_000;
/** Without a check, the set-up must still be tried. */
const ANY_CHECK = { command: 'true' };

async function requireAgent(guest: Guest, wanted: AgentChoice): Promise<void> {
  const { run } = guest;
  const [{ program }, adapter, cwd] = [guest.ownAgent(wanted), adapterOf(wanted.name), run.record.dir];
  const env = run.envOfAgent(adapter);
  const missing = adapter.programs.length === 0 && programsIn(program).find((name) => !shellFinds(name, env, cwd));
  if (missing) throw new RalphError(`The agent's command needs ${missing}, which is not on PATH.`);
  const query = adapter.loginQuery?.(env, readText);
  if (!query) return;
  const command = { argv: [program, ...query.args], cwd, env };
  const { logDir } = await runCommand(run, run.path('logins', newId()), command, { timeoutMs: LOGIN_QUERY_MS });
  const isDenied = logFilesIn(logDir).some((path) => query.denial.test(readText(path) ?? ''));
  await removeWhole(logDir);
  if (isDenied) throw new RalphError(`${adapter.name} is not logged in. ${adapter.login}`);
}

/** How a check's result differs from the home's; null if it does not. */
function differenceOf(result: CheckResult, atHome?: PoolProject['baseline']['checks'][number]): string | null {
  const lastLine = result.excerpt.trim().split('\n').at(-1);
  const said = lastLine ? ` It ended: ${lastLine}` : '';
  if (result.inSetUp) return `The setup command failed (${result.how.replace(/^in the setup command, /, '')}).${said}`;
  if (!atHome || (result.passed && atHome.passed)) return null;
  if (result.passed) return `${labelOf(result)} passes on this host, and fails on the home machine.`;
  if (atHome.passed) return `On this host ${nameFailures([result])}. It passes on the home machine.${said}`;
  return hashOfTests(result.failingTests) === atHome.failing
    ? null
    : `${labelOf(result)} fails in other tests than on the home machine.`;
}

/** A baseline that was as at home stays on record, and is not run again. */
async function requireBaseline(context: PhaseContext, { commit, checks }: PoolProject['baseline']): Promise<void> {
  const folder = context.run.path('baseline');
  const { results } = await runChecks(context, {
    commit,
    checks: checks.length > 0 ? checks.map(({ command, hidden }) => ({ command, hidden })) : [ANY_CHECK],
    logDir: `${folder}/checks`,
    purpose: 'checks',
    supply: await supplyFor(context, { dependencies: null }),
    startsClean: true,
    matters: ({ command }) => checks.some((check) => check.command === command && check.passed),
  });
  const difference = results.map((result, index) => differenceOf(result, checks[index])).find(Boolean);
  if (!difference) return;
  await removeWhole(folder);
  throw new RalphError(difference);
}

/** Throws with the reason why this host cannot work as the run's home does. */
export async function prove(guest: Guest): Promise<void> {
  const { run, project, remote } = guest;
  const context = await guest.context();
  for (const agent of new Map(project.agents.map((each) => [each.name, each])).values())
    await requireAgent(guest, agent);
  if (run.settings().sandbox) await requireSandbox(run.env);
  if (project.needsBrowser && !findBrowser(run.env))
    throw new RalphError(`${NO_BROWSER}, and the app's pages need one.`);
  await remote.fetch(project.baseline.commit, project.baseline.commit, true);
  await remote.tryPush();
  await requireBaseline(context, project.baseline);
}
