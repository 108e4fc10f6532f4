// Runs scenarios on one commit, each from a copy of its own and with the app started afresh.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { fenced } from '../../agent/prompt-text.js';
import type { App } from '../../store/app.js';
import { leftBy, type Artifact } from '../../store/artifacts.js';
import type { PhaseContext } from '../../store/phase-state.js';
import type { Scenarios } from '../../store/scenarios.js';
import { afterBuilds, appArguments } from '../app/program.js';
import { supplyFor, type Subject } from '../check-commit.js';
import { runChecksOnce } from '../checks.js';
import { ownFaultIn, SCENARIO_FOLDER } from './own-fault.js';

const SCENARIO_MS = 3 * 60_000;

export interface Scenario {
  of: Scenarios;
  name: string;
}

export interface ScenarioResult extends Scenario {
  outcome: 'passed' | 'failed' | 'broken' | 'halted';
  timedOut: boolean;
  /** How it failed, or why it is broken. */
  how: string;
  output: string;
  artifacts: Artifact[];
}

export interface ScenarioRequest extends Pick<Subject, 'commit' | 'checks' | 'dependencies'> {
  /** Null where none starts. */
  app: App | null;
  scenarios: Scenario[];
  logDir: string;
}

export const withOutcome = (results: ScenarioResult[], wanted: ScenarioResult['outcome']): ScenarioResult[] =>
  results.filter(({ outcome }) => outcome === wanted);

/** For a prompt. */
export const showScenario = ({ name, how, output }: ScenarioResult): string =>
  `${name} failed (${how}):\n\n${fenced(output)}`;

/** A command that is adopted after a crash is still reading its files, so those stay as they are. */
function writeFiles(folder: string, { id, files }: Scenarios): void {
  for (const { path, base64 } of files) {
    const full = join(folder, id, path);
    mkdirSync(dirname(full), { recursive: true });
    if (!existsSync(full)) writeFileSync(full, base64, { encoding: 'base64', mode: 0o700 });
  }
}

async function runOnce(context: PhaseContext, request: ScenarioRequest, isSecond: boolean): Promise<ScenarioResult[]> {
  const { commit, scenarios, app, logDir } = request;
  const folder = `${logDir}-files`;
  for (const { of } of scenarios) writeFiles(folder, of);
  const tries = scenarios.map(({ of, name }) => ({
    name: `scenario ${name}`,
    args: [...appArguments(app), '--run', join(folder, of.id, name)],
  }));
  const checks = afterBuilds(request.checks, tries);
  const { results } = await runChecksOnce(context, {
    commit,
    checks: checks.map((check) => (check.argv ? { ...check, timeoutMs: SCENARIO_MS } : check)),
    logDir,
    purpose: 'app',
    supply: await supplyFor(context, request),
    reaches: [folder],
    isSecond,
  });
  rmSync(folder, { recursive: true, force: true });
  return scenarios.map((scenario, index): ScenarioResult => {
    const result = results[checks.length - tries.length + index];
    const { passed = false, halted = true, timedOut = false, inSetUp, how = '', excerpt = '' } = result ?? {};
    const own = join(folder, scenario.of.id);
    const output = excerpt.replaceAll(pathToFileURL(own).href, SCENARIO_FOLDER).replaceAll(own, SCENARIO_FOLDER);
    const fault = inSetUp ? how : ownFaultIn(output, scenario.of.told);
    const outcome = halted ? 'halted' : passed ? 'passed' : fault ? 'broken' : 'failed';
    return {
      ...scenario,
      outcome,
      timedOut,
      how: fault ?? how,
      output,
      artifacts: leftBy('scenario', result?.artifacts),
    };
  });
}

/** One that fails is tried again alone and from a clean start, since it may have met what another left behind. */
export async function runScenarios(context: PhaseContext, request: ScenarioRequest): Promise<ScenarioResult[]> {
  if (request.scenarios.length === 0) return [];
  const results: ScenarioResult[] = [];
  for (const [index, first] of (await runOnce(context, request, false)).entries()) {
    const again = { ...request, scenarios: [first], logDir: `${request.logDir}-again-${index + 1}` };
    results.push(...(first.outcome === 'failed' ? await runOnce(context, again, true) : [first]));
  }
  return results;
}
