// The app at the start of a build: what it does before any work, and whether it can be tried at all.
import { RalphError } from '../../../loop/errors.js';
import { commandLabel, listSome } from '../../../loop/format.js';
import { GUIDE_FILE } from '../../../tasks/app-section.js';
import { findApp } from '../../plan/guide.js';
import type { App, Visit } from '../../store/app.js';
import { withWarnings, type PhaseContext, type PhaseState } from '../../store/phase-state.js';
import { newFaults } from '../../verify/app/compare.js';
import { describeFailedStart } from '../../verify/app/describe.js';
import { describeBrowserTrouble } from '../../verify/app/index.js';
import { visitCommit, wasTried } from '../../verify/app/visit.js';
import { branchCommit } from './baseline.js';

const MUST_USE_PORT = 'Its command must listen there, as in `npm run dev -- --port $PORT`.';

export const appIn = ({ run, location }: Omit<PhaseContext, 'state'>): PhaseState['app'] =>
  findApp([location.dir, run.record.dir], run.settings());

/** Once the app has started, no agent can change its command. Until then it is read afresh. */
export function withCurrentApp(context: PhaseContext): PhaseState {
  const { state } = context;
  if (state.isAppOff || state.app?.lastVisit?.start === 'up') return state;
  const app = appIn(context);
  return app && app.command !== state.app?.command ? { ...state, app } : state;
}

function describeFirstVisit({ command }: App, visit: Visit): string[] {
  if (visit.start === 'absent')
    return [`\`${commandLabel(command)}\` has no app to start yet. It is tried after each task.`];
  const faults = newFaults(null, visit);
  return faults.length > 0
    ? [`The app before any work, which no task is blamed for: ${listSome(faults, 3, '; ')}`]
    : [];
}

/** Throws where a command that the user gave can never be tried. */
export async function visitFirst(context: PhaseContext): Promise<{ state: PhaseState; intro: string[] }> {
  const { run, state } = context;
  const { app, checks } = state;
  if (!app) return { state, intro: [] };
  const { commit } = await branchCommit(context);
  const visit = await visitCommit(context, { app, checks, commit, dependencies: null, logDir: run.path('app-first') });
  if (!wasTried(visit)) return { state, intro: [visit.why] };
  if (visit.start === 'silent') {
    const problem = `${describeFailedStart(visit)} ${MUST_USE_PORT}`;
    if (run.settings().app) throw new RalphError(`--app: ${problem}`);
    const notice = `The app that ${GUIDE_FILE} names is not tried. ${problem}`;
    return { state: withWarnings({ ...state, app: null, isAppOff: true }, [notice]), intro: [notice] };
  }
  const known = { ...state, app: { ...app, firstVisit: visit, lastVisit: visit } };
  return { state: withWarnings(known, describeBrowserTrouble(visit)), intro: describeFirstVisit(app, visit) };
}
