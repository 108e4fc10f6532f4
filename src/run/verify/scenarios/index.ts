// What a task's scenarios say of its work. A tester can be wrong too, so they send it back only once.
import { join } from 'node:path';
import { listSome, plural } from '../../../loop/format.js';
import { commitForChecks } from '../../git/commits.js';
import type { Visit } from '../../store/app.js';
import type { CandidateRecord } from '../../store/candidates.js';
import type { PhaseContext } from '../../store/phase-state.js';
import { findScenarios } from '../../store/scenarios.js';
import { mainOf } from '../../workspace/work-dir.js';
import type { Subject } from '../check-commit.js';
import { NO_FINDINGS, type Findings } from '../findings.js';
import type { Objection } from '../objection.js';
import { runScenarios, showScenario, withOutcome, type ScenarioRequest, type ScenarioResult } from './run.js';

export const SCENARIO_CAUSE = 'scenario';

const TESTER_FOUND =
  'The checks pass, but another agent wrote scenarios from the task and the specs, and these fail. You cannot see or ' +
  'change them. Where the task or a spec asks for what a scenario expects, fix the work. Where it does not, leave ' +
  'the work as it is, and say why in your reply. Either way, mark the task as done again.';

export interface ScenarioFindings extends Findings {
  isProven: boolean;
  /** The names of those that passed. */
  passed: string[];
}

export interface Circumstances {
  /** The app as it was seen with the work. */
  visit: Visit | null;
  /** Whether nothing else has proven the task, and something may. */
  wantsProof: boolean;
}

const NONE: ScenarioFindings = { ...NO_FINDINGS, isProven: false, passed: [] };

const namesOf = (results: ScenarioResult[]): string[] => results.map(({ name }) => name);

function objectionToFailures(failures: ScenarioResult[]): Objection {
  return {
    summary: `The tester's ${listSome(namesOf(failures))} failed.`,
    feedback: [TESTER_FOUND, ...failures.map(showScenario)].join('\n\n'),
    cause: SCENARIO_CAUSE,
  };
}

/** The same scenarios on the project without the work. */
async function runWithout(
  context: PhaseContext,
  subject: Subject,
  request: ScenarioRequest,
  name: string,
): Promise<ScenarioResult[]> {
  if (context.state.checksInPlace) return [];
  const main = mainOf(context);
  // A project's first commit has no parent.
  const commit = subject.origin ?? (await commitForChecks(main, await main.git.treeish(null), null));
  return runScenarios(context, { ...request, commit, logDir: join(subject.dir, name) });
}

/** One that hangs without the work too would hang on anything. */
async function excuseHangs(
  context: PhaseContext,
  subject: Subject,
  request: ScenarioRequest,
  results: ScenarioResult[],
): Promise<ScenarioResult[]> {
  const scenarios = results.filter(({ timedOut }) => timedOut);
  const without = await runWithout(context, subject, { ...request, scenarios }, 'scenarios-hanging');
  const hanging = namesOf(without.filter(({ timedOut }) => timedOut));
  return results.map((result) => (hanging.includes(result.name) ? { ...result, outcome: 'broken' } : result));
}

/** The first that fails without the work. */
async function findWitness(
  context: PhaseContext,
  subject: Subject,
  request: ScenarioRequest,
): Promise<ScenarioResult | null> {
  for (const [index, scenario] of request.scenarios.entries()) {
    const alone = { ...request, scenarios: [scenario] };
    const [result] = await runWithout(context, subject, alone, `scenario-${index + 1}-without`);
    if (result && result.outcome !== 'passed' && result.outcome !== 'broken') return result;
  }
  return null;
}

function describePasses(passed: number, total: number, witness: ScenarioResult | null): string[] {
  const count = passed === total ? plural(total, 'scenario') : `${passed} of ${plural(total, 'scenario')}`;
  const proof = witness ? `, and ${witness.name} fails without the change` : '';
  return [`The work passes ${count} by a tester who did not see it${proof}.`];
}

export async function tryScenarios(
  context: PhaseContext,
  subject: Subject,
  candidate: CandidateRecord,
  { visit, wantsProof }: Circumstances,
): Promise<ScenarioFindings> {
  const { run, state } = context;
  const written = run.settings().acceptance && candidate.claimed && findScenarios(run.ref.loop, candidate.task);
  if (!written || written.names.length === 0) return NONE;
  const request: ScenarioRequest = {
    ...subject,
    app: visit?.start === 'up' ? state.app : null,
    scenarios: written.names.map((name) => ({ of: written, name })),
    logDir: join(subject.dir, 'scenarios'),
  };
  const results = await excuseHangs(context, subject, request, await runScenarios(context, request));
  const [passed, failed] = [withOutcome(results, 'passed'), withOutcome(results, 'failed')];
  const found: ScenarioFindings = {
    ...NONE,
    passed: namesOf(passed),
    artifacts: results.flatMap(({ artifacts }) => artifacts),
    notes: withOutcome(results, 'broken').map(
      ({ name, how }) => `The tester's ${name} is broken, and was left out: ${how}`,
    ),
    halted: withOutcome(results, 'halted').length > 0,
  };
  if (found.halted || passed.length + failed.length === 0) return found;
  if (failed.length > 0 && !written.wasSentBack && !candidate.isAccepted)
    return { ...found, objection: objectionToFailures(failed) };
  const mayProve = wantsProof && failed.length === 0;
  const witness = mayProve ? await findWitness(context, subject, { ...request, scenarios: passed }) : null;
  return {
    ...found,
    halted: witness?.outcome === 'halted',
    isProven: witness !== null,
    shown: describePasses(passed.length, passed.length + failed.length, witness),
    flags: failed.length > 0 ? [`The tester's ${listSome(namesOf(failed))} still fails. The tester may be wrong.`] : [],
  };
}
