// Ends a phase, and with the last one the run: nothing is left running, unjudged or locked.
import { existsSync } from 'node:fs';
import { Git } from '../../host/git/git.js';
import { once } from '../../host/records.js';
import { messageOf } from '../../loop/errors.js';
import type { RunRef } from '../../loop/facts.js';
import { listSome } from '../../loop/format.js';
import type { Ending } from '../../loop/outcomes.js';
import { blankStatus, endedStatus, type LoopStatus } from '../../loop/status.js';
import { MODES } from '../modes/registry.js';
import type { Scene } from '../modes/types.js';
import { releaseCheckout } from '../place/claim.js';
import { closeLanes } from '../place/lanes.js';
import { findSite, type Site } from '../place/site.js';
import { nameSubmoduleWork, saveSubmoduleWork } from '../place/submodules.js';
import { refFor, Tree } from '../place/tree.js';
import { removeWorktree } from '../place/worktrees.js';
import { publish } from '../publish/publish.js';
import { Run } from '../run.js';
import { removeStopFiles, stopFileEnding } from '../stop-file.js';
import { listIterations } from '../store/iterations.js';
import { BLANK_MEMORY, findMemory } from '../store/memory.js';
import { pendingGuidance } from '../store/orders.js';
import { loadRun, readEnd, writeEnd } from '../store/run-record.js';
import { commit } from './commit.js';
import { Iteration } from './iteration.js';
import { inTurn, sceneOf } from './scene.js';

/** Ends the calls that are still running, counts their cost and takes back their ticks and commits. */
async function windUp(run: Run): Promise<string[]> {
  const open = listIterations(run.ref).filter(({ record }) => !record);
  if (open.length > 0) run.halt();
  const results = await Promise.allSettled(open.map(({ assignment }) => commit(new Iteration(assignment))));
  return results.flatMap((result) =>
    result.status === 'rejected' ? `An iteration could not be wound up: ${messageOf(result.reason)}` : [],
  );
}

/** Returns what a person should know about the work that did not land. */
async function closePhase(scene: Scene): Promise<string[]> {
  const { run, site } = scene;
  const mode = MODES[run.phase];
  const memory = mode.close?.(scene) ?? scene.memory;
  const tree = new Tree(run, site, memory);
  const own = site.userRoot && (await tree.parkLeftover(refFor(run, 'unfinished'), 'Unfinished work'));
  const { paths } = tree.leftover().unlanded;
  return [
    ...Object.values(memory.setAside).flatMap(({ title, ref }) =>
      ref ? `The work on "${title}" is kept on ${ref}.` : [],
    ),
    ...(await closeLanes(run, site, memory)),
    ...(own ? [`Unfinished work is kept on ${own}.`] : []),
    ...(mode.keepsWork && paths.length > 0
      ? [`Work that was not accepted waits, uncommitted, in ${listSome(paths)}.`]
      : []),
    ...memory.warnings,
    ...(run.isLastPhase
      ? pendingGuidance(run.ref).map(({ text }) => `The run ended before this guidance reached a prompt: ${text}`)
      : []),
  ];
}

/** Returns where the work is, when the user's checkout does not show it. */
async function leaveSite(run: Run, site: Site, { pullRequest }: LoopStatus): Promise<string[]> {
  removeStopFiles(run, site.dir);
  const notes = [...(site.notes ?? [])];
  if (!site.repo) return notes;
  const { root, branch } = site.repo;
  if (!site.userRoot || !branch) return [...notes, ...(await nameSubmoduleWork(run, root))];
  notes.push(...(await saveSubmoduleWork(run, site, root, 'worktree')));
  const git = new Git(site.userRoot, run.env);
  await removeWorktree(git, root);
  if (pullRequest || (await git.isAncestor(branch, 'HEAD')) || (await git.hasSameTree(branch, 'HEAD'))) return notes;
  return [...notes, `The work is on the branch ${branch}. Take it with \`git merge ${branch}\`.`];
}

/** Whatever fails here is a warning: the run must still end. */
async function attempt(work: () => Promise<string[]>): Promise<string[]> {
  return work().catch((error: unknown) => [`Could not tidy up: ${messageOf(error)}`]);
}

export function finish(run: Run, given: LoopStatus): Promise<LoopStatus> {
  return once(run.path(`${run.phase}.end.json`), async () => {
    const site = findSite(run.ref);
    const unwound = site ? await windUp(run) : [];
    // The turn comes only once a baseline that is still running has ended.
    const closed = await inTurn(run.ref, () =>
      attempt(async () => {
        if (findMemory(run.ref)) return closePhase(sceneOf(run));
        // A baseline that failed may have made a lane.
        return site ? closeLanes(run, site, BLANK_MEMORY) : [];
      }),
    );
    const byFile = given.outcome === 'stopped' && site ? stopFileEnding(run, site.dir) : null;
    const warnings = [...given.warnings, ...unwound, ...closed].map((warning) => run.safe(warning, 400));
    let status: LoopStatus = { ...given, ...byFile, ...run.totals().spend, warnings };
    if (status.outcome === 'complete' && !run.isLastPhase) return status;

    if (site) {
      status = await publish(run, site, status);
      const left = await attempt(() => leaveSite(run, site, status));
      status.warnings.push(...left.map((note) => run.safe(note, 400)));
    }
    writeEnd(run.ref, status);
    if (site) releaseCheckout(run, site.claim);
    return status;
  });
}

/** Ends a run whose workflow is gone, or that stops between two phases. */
export async function abandon(ref: RunRef, ending: Ending): Promise<LoopStatus> {
  const known = readEnd(ref);
  if (known) return known.status;
  const record = loadRun(ref);
  const runs = record.phases.map((phase) => new Run(record, phase));
  const run = runs.find((each) => !existsSync(each.path(`${each.phase}.end.json`))) ?? new Run(record, 'build');
  run.halt();
  const last = listIterations(ref).findLast((each) => each.record)?.record?.facts;
  const status: LoopStatus = {
    ...blankStatus(run.ref),
    ...(last && { tasks: last.board.tasks }),
    startedAt: new Date(record.startedAtMs).toISOString(),
    iterations: run.iterationsUsed(),
  };
  return finish(run, endedStatus(status, ending));
}
