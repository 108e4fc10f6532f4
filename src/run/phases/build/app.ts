// The app at the start of a build: what it does before any work, and whether it can be tried at all.
import { join } from 'node:path';
import { idOf } from '../../../host/git/trees.js';
import { relativePath } from '../../../host/paths.js';
import { RalphError } from '../../../loop/errors.js';
import { listSome } from '../../../loop/format.js';
import { appSectionIn, GUIDE_FILE } from '../../../tasks/app-section.js';
import { appSectionOf, findApp } from '../../plan/guide.js';
import { withWarnings, type PhaseContext, type PhaseState } from '../../store/phase-state.js';
import { newFaults } from '../../verify/app/compare.js';
import { describeFailedStart } from '../../verify/app/describe.js';
import { describeBrowserTrouble } from '../../verify/app/index.js';
import { visitCommit, wasTried } from '../../verify/app/visit.js';
import { byPath, readFolder } from '../../workspace/read-folder.js';
import { hasGit, workDirOf } from '../../workspace/work-dir.js';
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

/** An App section that is all that is uncommitted in AGENTS.md lands with the first task, as a new plan does. */
export async function withPlannedGuide(context: PhaseContext): Promise<PhaseState> {
  const workDir = workDirOf(context);
  const section = appSectionOf(workDir.dir);
  if (!section || !hasGit(workDir)) return context.state;
  const path = relativePath(workDir.root, join(workDir.dir, GUIDE_FILE));
  const head = byPath((await readFolder(workDir)).files).get(path)?.head;
  const committed = head ? await workDir.git.run(['cat-file', 'blob', idOf(head) ?? '']) : null;
  const words = (text: string): string => text.replace(/\s+/g, ' ').trim();
  const isAdded = committed !== null && !appSectionIn(committed) && words(committed) === words(section.rest);
  return { ...context.state, guideWithoutApp: (isAdded && head) || null };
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
  const faults = visit.start === 'absent' ? [describeFailedStart(visit)] : newFaults(null, visit);
  const known = { ...state, app: { ...app, firstVisit: visit, lastVisit: visit } };
  return {
    state: withWarnings(known, describeBrowserTrouble(visit)),
    intro:
      faults.length > 0 ? [`The app before any work, which no task is blamed for: ${listSome(faults, 3, '; ')}`] : [],
  };
}
