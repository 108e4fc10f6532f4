// Lands a lane's work: it goes onto the newest commit, is checked there unless that tree has been, and is committed.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { listNames } from '../../host/files.js';
import { shortHash } from '../../host/home.js';
import { once } from '../../host/records.js';
import { RalphError } from '../../loop/errors.js';
import { listSome } from '../../loop/format.js';
import type { FinishedCall } from '../agent/finished-call.js';
import { bullets } from '../agent/prompt-text.js';
import { CANDIDATE_SUBJECT } from '../workspace/candidate.js';
import { changeFiles, editedAmong } from '../workspace/change-files.js';
import { branchRefOf } from '../workspace/git-writes.js';
import { mainOf } from '../workspace/lanes.js';
import { readFolder } from '../workspace/read-folder.js';
import { notingOutputs } from '../workspace/recapture.js';
import { resetLane, restack, restackedSchema, stack } from '../workspace/restack.js';
import { takeOut } from '../workspace/save.js';
import { requireNoSurprise } from '../workspace/surprise.js';
import { hasGit, type GitWorkDir } from '../workspace/work-dir.js';
import { awaitCommand } from '../exec/command.js';
import { maybeText, texts } from '../store/fact-schemas.js';
import { inTurn } from '../store/turns.js';
import { candidateSchema, type Candidate } from '../store/work.js';
import { runChecks, wasHalted } from '../verify/checks.js';
import { blameAll, checkCandidate, checkedSchema, optionsFor, type Objection } from '../verify/judge.js';
import { checksOf, type Validation } from '../verify/validate.js';
import { commitInRounds } from './in-place.js';
import { CUT_SHORT, type Lander, type Landing } from './landing.js';

const OUR_MARKER = `^>{7} .*\\(${CANDIDATE_SUBJECT}\\)`;
/** About what the git commands of a check ahead take. */
const STACKING_MS = 150;
const AHEAD = 'ahead-';
const placedSchema = z.nullable(z.object({ candidate: candidateSchema, inTheWay: texts }));

function laneOf({ workDir }: FinishedCall): GitWorkDir {
  if (!hasGit(workDir)) throw new RalphError('--parallel needs a git repository.');
  return workDir;
}

const tipOf = (main: GitWorkDir): Promise<string | null> => main.git.resolve(branchRefOf(main));

function conflictIn(paths: string[]): Objection {
  return {
    summary: `It conflicts with work that landed meanwhile, in ${listSome(paths)}.`,
    feedback:
      'Other tasks landed while you worked, and your work is now on top of theirs. These files conflict. Resolve ' +
      `each conflict so that both changes keep their purpose, and leave no markers:\n\n${bullets(paths)}`,
    cause: `conflict ${shortHash(paths.join())}`,
  };
}

/** With the checks that tasks which landed meanwhile have added. */
function withLandedChecks({ state }: FinishedCall, validation: Validation): Validation {
  const own = validation.checks.filter(({ command }) => !state.checks.some((known) => known.command === command));
  return { ...validation, checks: [...state.checks, ...own] };
}

export const hasQuickChecks = ({ results }: Validation): boolean =>
  results.reduce((ms, { durationMs }) => ms + durationMs, 0) < STACKING_MS;

/** A check ahead outlives a worker that dies, and its result stands only if the files stay as they are until it ends. */
async function awaitChecksAhead({ run, iteration }: FinishedCall): Promise<void> {
  for (const name of listNames(iteration.dir).filter((each) => each.startsWith(AHEAD))) {
    for (const check of listNames(iteration.path(name))) await awaitCommand(run, iteration.path(name, check));
  }
}

/** Checks the work on top of the commits that are ahead of it in the queue, so that its landing finds the result. */
export function checkAhead(finished: FinishedCall, validation: Validation, ahead: string[]): Promise<boolean> {
  const { run, iteration, state } = finished;
  const lane = laneOf(finished);
  return inTurn(lane.root, async () => {
    await awaitChecksAhead(finished);
    const tip = await tipOf(mainOf(finished));
    const onto = tip && (await stack(run, lane, validation.candidate.commit, tip, ahead));
    // What is ahead conflicts in itself, which is not this work's failure.
    if (!onto) return true;
    const { candidate, conflicts } = await restack(run, lane, validation.candidate, onto);
    if (conflicts.length > 0) return false;
    const options = await optionsFor(finished, lane, candidate);
    const logDir = iteration.path(`${AHEAD}${options.tree?.id.slice(0, 12)}`);
    const results = await notingOutputs(lane, () =>
      runChecks(run, lane, logDir, checksOf(finished, withLandedChecks(finished, validation)), options),
    );
    return (await blameAll(finished, state.checks, results)).length === 0;
  });
}

/** Puts the candidate's files into the folder that it lands in. Null if the branch has moved. */
async function place(main: GitWorkDir, candidate: Candidate, dir: string): Promise<z.infer<typeof placedSchema>> {
  const inTheWay = await once(join(dir, 'in-the-way.json'), z.nullable(texts), async () => {
    const now = await readFolder(main);
    requireNoSurprise(main, now);
    const dirty = now.files.some(({ path }) => candidate.work.paths.includes(path));
    if (now.head !== candidate.base) return null;
    return dirty ? editedAmong(main, candidate.base, candidate.commit) : [];
  });
  if (!inTheWay || inTheWay.length > 0) return inTheWay && { candidate, inTheWay };
  const left = await changeFiles(main, candidate.base, candidate.commit);
  if (left.length > 0) await changeFiles(main, candidate.commit, candidate.base);
  const { files } = await readFolder(main);
  return { candidate: { ...candidate, files, own: null, work: { ...candidate.work, shared: [] } }, inTheWay: left };
}

/** Whatever does not land leaves the folder again. The lane still has it. */
async function commitPlaced(
  finished: FinishedCall,
  main: GitWorkDir,
  inLane: Validation,
  placed: Candidate,
): Promise<Landing> {
  const { name, assignment } = finished.iteration;
  const label = {
    name: `rejected-${name}`,
    subject: `Rejected: ${assignment.task.title}`,
    title: assignment.task.title,
  };
  const landing = await commitInRounds(finished, main, { ...inLane, candidate: placed }).catch(
    async (error: unknown) => {
      if (error instanceof RalphError)
        await takeOut(main, placed, label).catch(() => changeFiles(main, placed.commit, placed.base));
      throw error;
    },
  );
  const { candidate } = landing.validation;
  if (landing.kind === 'landed') await resetLane(laneOf(finished), inLane.candidate.commit, landing.head ?? 'HEAD');
  else await takeOut(main, { ...candidate, work: { ...candidate.work, shared: [] } }, label);
  return { ...landing, validation: { ...landing.validation, candidate: inLane.candidate } };
}

async function land(finished: FinishedCall, passed: Validation): Promise<Landing> {
  const { run, iteration, state } = finished;
  const [lane, main] = [laneOf(finished), mainOf(finished)];
  const { origin, commit } = passed.candidate;
  const markers = ['diff', '-z', '--name-only', `-G${OUR_MARKER}`, origin ?? '', commit ?? ''];
  const unresolved = iteration.assignment.task.key in state.feedback ? await lane.git.list(markers) : [];

  await awaitChecksAhead(finished);

  for (let round = 1; ; round++) {
    const dir = iteration.path(`queue-${round}`);
    const tip = await once(join(dir, 'tip.json'), maybeText, () => tipOf(main));
    const moved = await once(join(dir, 'moved.json'), restackedSchema, () =>
      restack(run, lane, passed.candidate, tip ?? 'HEAD'),
    );
    const conflicts = [...new Set([...unresolved, ...moved.conflicts])];
    if (conflicts.length > 0)
      return {
        kind: 'refused',
        validation: { ...passed, candidate: moved.candidate, results: [], objection: conflictIn(conflicts) },
      };

    const checked = await once(join(dir, 'checked.json'), checkedSchema, () =>
      checkCandidate(finished, lane, moved.candidate, checksOf(finished, passed), dir),
    );
    const validation = { ...passed, ...checked };
    if (wasHalted(checked.results)) return { kind: 'refused', validation: { ...validation, interruption: CUT_SHORT } };
    if (checked.objection) {
      const { summary, feedback, cause } = checked.objection;
      const told = `Your work passed alone, and is now on top of tasks that landed meanwhile. ${feedback}`;
      return {
        kind: 'refused',
        validation: { ...validation, objection: { summary: `After the merge, ${summary}`, feedback: told, cause } },
      };
    }

    const placed = await once(join(dir, 'placed.json'), placedSchema, () => place(main, checked.candidate, dir));
    if (!placed) continue;
    if (placed.inTheWay.length === 0) return commitPlaced(finished, main, validation, placed.candidate);
    const summary = `It changes ${listSome(placed.inTheWay)}, where you have uncommitted work.`;
    return {
      kind: 'refused',
      needsHuman: summary,
      validation: { ...validation, objection: { summary, feedback: '', cause: 'in the way' } },
    };
  }
}

export const landFromLane: Lander = async (finished, validation) =>
  validation.claimed
    ? inTurn(finished.workDir.root, () => land(finished, withLandedChecks(finished, validation)))
    : { kind: 'waiting', validation };
