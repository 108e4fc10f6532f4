// Starts the app of one commit, and loads its paths.
import { join } from 'node:path';
import { readText } from '../../../host/files.js';
import { shortHash } from '../../../host/home.js';
import { visitSchema, type App, type StoredVisit } from '../../store/app.js';
import type { PhaseContext } from '../../store/phase-state.js';
import { codeOf, supplyFor, type Subject } from '../check-commit.js';
import { runChecksOnce, wasHalted } from '../checks.js';
import { newFaults } from './compare.js';
import { afterBuilds, appArguments, pathArguments } from './program.js';

export interface VisitRequest extends Pick<Subject, 'commit' | 'checks' | 'dependencies'> {
  app: App;
  logDir: string;
}

/** Why there is no visit, which is never the work's fault. */
export interface NotTried {
  why: string;
  halted: boolean;
}

export const wasTried = (visit: StoredVisit | NotTried): visit is StoredVisit => 'start' in visit;

const codeHashOf = async (context: PhaseContext, commit: string): Promise<string> =>
  shortHash(await codeOf(context, commit), 16);

async function visitOnce(
  context: PhaseContext,
  request: VisitRequest,
  isSecond: boolean,
): Promise<StoredVisit | NotTried> {
  const { app, commit, checks, logDir } = request;
  const args = [...appArguments(app), ...pathArguments(app), '--json'];
  const { results } = await runChecksOnce(context, {
    commit,
    checks: afterBuilds(checks, [{ name: 'the app', args }]),
    logDir: isSecond ? `${logDir}-again` : logDir,
    purpose: 'app',
    supply: await supplyFor(context, request),
    isSecond,
  });
  const result = results.at(-1);
  if (!result?.passed || wasHalted(results))
    return {
      why: `The app could not be tried (${result?.how}). ${result?.excerpt.slice(-300)}`,
      halted: wasHalted(results),
    };
  const visit = visitSchema.parse(JSON.parse(readText(join(result.logDir, 'stdout')) ?? ''));
  return { ...visit, code: commit && (await codeHashOf(context, commit)), pictures: result.artifacts ?? [] };
}

/** Faults that `before` lacks must show again from a clean start. */
export async function visitCommit(
  context: PhaseContext,
  request: VisitRequest,
  before?: StoredVisit | null,
): Promise<StoredVisit | NotTried> {
  const first = await visitOnce(context, request, false);
  const isDoubted = wasTried(first) && before !== undefined && newFaults(before, first).length > 0;
  return isDoubted ? visitOnce(context, request, true) : first;
}

/** The visit of the last work that landed, if `commit` has the same code. */
export async function knownVisitOf(
  context: PhaseContext,
  app: App,
  commit: string | null,
): Promise<StoredVisit | null> {
  return commit && app.lastVisit?.code === (await codeHashOf(context, commit)) ? app.lastVisit : null;
}
