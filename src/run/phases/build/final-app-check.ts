// Before `complete`, the app and every kept scenario are tried on the branch's tip. What has broken gets one repair.
import { listSome } from '../../../loop/format.js';
import { tasksOf } from '../../plan/tracking.js';
import type { App, StoredVisit } from '../../store/app.js';
import { withWarnings, type PhaseContext } from '../../store/phase-state.js';
import { listScenarios, saveScenarios, scenariosIdOf, type Scenarios } from '../../store/scenarios.js';
import { newFaults } from '../../verify/app/compare.js';
import { describeFailedStart } from '../../verify/app/describe.js';
import { describeBrowserTrouble, showFaults } from '../../verify/app/index.js';
import { knownVisitOf, visitCommit, wasTried, type NotTried } from '../../verify/app/visit.js';
import { runScenarios, showScenario, withOutcome, type Scenario } from '../../verify/scenarios/run.js';
import type { ScenarioResult } from '../../verify/scenarios/run.js';
import { workDirOf } from '../../workspace/work-dir.js';
import type { Confirmation } from '../types.js';

const SCENARIOS_BROKE =
  'These scenarios of finished tasks passed once, and fail now. You cannot see or change them. Fix what later work ' +
  'has broken. If a later task or spec asks for the new behaviour, change nothing, and say so in your reply.';

/** Those of work that this branch has, and that nobody has undone. */
async function keptScenarios(context: PhaseContext, tip: string | null): Promise<Scenario[]> {
  const { run, state } = context;
  const { git } = workDirOf(context);
  if (!run.settings().acceptance || !git || !tip) return [];
  const tasks = new Map(tasksOf(state.taskFile, state.tasks.text).map((task) => [scenariosIdOf(task), task]));
  const kept: Scenario[] = [];
  for (const of of listScenarios(run.ref.loop).filter((each) => each.kept.length > 0)) {
    const applies = tasks.get(of.id)?.done ?? (of.commit !== null && (await git.isAncestor(of.commit, tip)));
    if (applies) kept.push(...of.kept.map((name) => ({ of, name })));
  }
  return kept;
}

/** They are told of once, and cost no later run a repair. */
function giveUp({ run }: PhaseContext, failed: ScenarioResult[]): string[] {
  const broken = new Set<Scenarios>(failed.map(({ of }) => of));
  return [...broken].map((of) => {
    const names = failed.flatMap((each) => (each.of === of ? each.name : []));
    saveScenarios(run.ref.loop, { ...of, kept: of.kept.filter((name) => !names.includes(name)) });
    return `Later work broke ${listSome(names)}, a scenario of "${of.title}", and one repair did not fix it. It is no longer run.`;
  });
}

async function visitTip(
  context: PhaseContext,
  app: App,
  commit: string | null,
  logDir: string,
): Promise<StoredVisit | NotTried> {
  const request = { app, commit, checks: context.state.checks, dependencies: null, logDir };
  const known = commit ? await knownVisitOf(context, app, commit) : app.lastVisit;
  return known ?? visitCommit(context, request, app.firstVisit);
}

export async function checkAppAtTip(context: PhaseContext, tip: string | null): Promise<Confirmation> {
  const { run } = context;
  const { app, checks, hasHadRepair } = context.state;
  const logDir = run.path(`last-try-${tip}`);
  const tried = app && (await visitTip(context, app, tip, `${logDir}-app`));
  const visit = tried && wasTried(tried) ? tried : null;
  const scenarios = await keptScenarios(context, tip);
  const request = {
    commit: tip,
    checks,
    dependencies: null,
    app: visit?.start === 'up' ? app : null,
    scenarios,
    logDir,
  };
  const results = await runScenarios(context, request);
  if (withOutcome(results, 'halted').length > 0 || (tried && !wasTried(tried) && tried.halted))
    return { state: context.state, doubt: 'The run ended before the product was tried as a whole.' };

  const [faults, failed] = [app && visit ? newFaults(app.firstVisit, visit) : [], withOutcome(results, 'failed')];
  const state = withWarnings(context.state, describeBrowserTrouble(visit));
  if (faults.length + failed.length > 0 && !hasHadRepair) {
    const parts = [
      app &&
        visit &&
        faults.length > 0 &&
        `The app has faults that it did not have as this run began:\n\n${showFaults(app, faults, visit)}`,
      failed.length > 0 && SCENARIOS_BROKE,
      ...failed.map((result) => `Of the task "${result.of.title}", ${showScenario(result)}`),
    ];
    return { state: { ...state, toRepair: parts.filter(Boolean).join('\n\n'), hasHadRepair: true }, doubt: null };
  }
  const flags = giveUp(context, failed);
  const neverStarted = visit && visit.start !== 'up' && faults.length === 0;
  const notes = neverStarted ? [`No work was tried in the app. ${describeFailedStart(visit)}`] : [];
  const doubts = [
    ...(faults.length > 0 ? [`The app still fails after one repair: ${listSome(faults, 3, '; ')}`] : []),
    ...(run.settings().strict ? flags : []),
  ];
  return {
    state: { ...withWarnings(state, [...flags, ...notes]), toRepair: null, flags: state.flags + flags.length },
    doubt: doubts.join(' ') || null,
  };
}
