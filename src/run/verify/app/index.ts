// Tries the app with a task's work and without it, and blames the work only for faults that are new.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BROWSER_REMEDY } from '../../../host/browser.js';
import { unlessMissing } from '../../../host/files.js';
import { shortHash } from '../../../host/home.js';
import { listSome } from '../../../loop/format.js';
import { bullets, fenced } from '../../agent/prompt-text.js';
import type { App, StoredVisit, Visit } from '../../store/app.js';
import { leftBy, type Artifact } from '../../store/artifacts.js';
import type { PhaseContext } from '../../store/phase-state.js';
import type { Subject } from '../check-commit.js';
import { NO_FINDINGS, type Findings } from '../findings.js';
import type { Objection } from '../objection.js';
import { newFaults, newOverflows } from './compare.js';
import { showVisit, summariseVisit } from './describe.js';
import { knownVisitOf, visitCommit, wasTried, type NotTried } from './visit.js';

export interface AppFindings extends Findings {
  visit: StoredVisit | null;
}

/** For a prompt. */
export const showFaults = ({ command }: App, faults: string[], visit: Visit): string =>
  `${bullets(faults)}\n\nThe runner started it with \`${command}\`, and saw this:\n\n${fenced(showVisit(visit))}`;

function objectionToFaults(app: App, faults: string[], visit: Visit): Objection {
  return {
    summary: `The app fails: ${listSome(faults, 3, '; ')}`,
    feedback: `The work was rejected, because the app has faults that it did not have before:\n\n${showFaults(app, faults, visit)}`,
    cause: `app ${shortHash(faults.join().replace(/\d+/g, ''), 12)}`,
  };
}

/** The same words each time, so that a run says it once. */
export const describeBrowserTrouble = (visit: Visit | null): string[] =>
  visit?.browserTrouble ? [`${visit.browserTrouble}, so pages are tried by HTTP alone. ${BROWSER_REMEDY}`] : [];

/** A picture from before is worth keeping only if the page has changed. */
function picturesOf(before: StoredVisit | null, after: StoredVisit): Artifact[] {
  const bytesOf = (picture?: Artifact): Buffer | null => unlessMissing(() => readFileSync(picture?.path ?? ''));
  const changed = (before?.pictures ?? []).filter((old) => {
    const [was, now] = [bytesOf(old), bytesOf(after.pictures.find(({ name }) => name === old.name))];
    return was && !(now && was.equals(now));
  });
  return [...leftBy('before', changed), ...leftBy('after', after.pictures)];
}

async function visitBase(context: PhaseContext, subject: Subject, app: App): Promise<StoredVisit | NotTried | null> {
  const { origin, checks, dir } = subject;
  // In place there is only the one version of the files, so the last visit must do.
  if (!origin || context.state.checksInPlace) return app.lastVisit;
  const request = { app, checks, commit: origin, dependencies: null, logDir: join(dir, 'app-before') };
  return (await knownVisitOf(context, app, origin)) ?? visitCommit(context, request);
}

export async function tryApp(context: PhaseContext, subject: Subject): Promise<AppFindings> {
  const { app } = context.state;
  const none = { ...NO_FINDINGS, visit: null };
  const untried = ({ why, halted }: NotTried): AppFindings => ({ ...none, notes: [why], halted });
  if (!app) return none;
  const before = await visitBase(context, subject, app);
  if (before && !wasTried(before)) return untried(before);
  const request = { ...subject, app, logDir: join(subject.dir, 'app') };
  const visit = (await knownVisitOf(context, app, subject.commit)) ?? (await visitCommit(context, request, before));
  if (!wasTried(visit)) return untried(visit);
  const faults = newFaults(before, visit);
  const seen = { ...none, visit, artifacts: picturesOf(before, visit) };
  return faults.length > 0
    ? { ...seen, objection: objectionToFaults(app, faults, visit) }
    : { ...seen, flags: newOverflows(before, visit), shown: [summariseVisit(visit)] };
}
