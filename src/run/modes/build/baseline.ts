// What the checks say before any agent has worked, which decides what can be asked of an iteration.
import { NOTHING_UNLANDED } from '../../../host/workspace/types.js';
import { once } from '../../../host/records.js';
import { RalphError } from '../../../loop/errors.js';
import { broken, checksAfter, nameFailures, runChecks, showFailures, type CheckResult } from '../../gate/checks.js';
import { land } from '../../gate/land.js';
import { openLane } from '../../place/lanes.js';
import { refFor, Tree } from '../../place/tree.js';
import { withWarnings, type Memory } from '../../store/memory.js';
import type { Scene } from '../types.js';
import { buildBoard } from './board.js';
import { clearFor, reclaimLeftover } from './leftover.js';

export function withResults(memory: Memory, results: CheckResult[]): Memory {
  const failures = showFailures(results.filter(({ passed }) => !passed));
  return { ...memory, checks: checksAfter(memory.checks, results), failures };
}

export async function recheck({ run, site, memory }: Scene, logDir: string): Promise<Memory> {
  const commands = memory.checks.map(({ command }) => command);
  return withResults(memory, await runChecks(run, site, logDir, commands));
}

export async function takeBaseline(found: Scene): Promise<Memory> {
  const { run, site } = found;
  const tree = new Tree(run, site, found.memory);
  const scene = { ...found, memory: reclaimLeftover(found, tree) };
  const { concurrent, ready } = buildBoard(scene);
  if (concurrent && ready.length > 0) return openLanes(found, tree);
  const cleared = ready[0] ? await clearFor(scene, tree, ready[0].key) : scene.memory;
  const memory = await recheck({ ...scene, memory: cleared }, run.path('baseline'));
  const { unlanded, enforced } = tree.leftover();
  // Work that an earlier run rejected must not pass for a failure that was always there.
  const held = (command: string): boolean => unlanded.paths.length > 0 && enforced.includes(command);
  return {
    ...memory,
    checks: memory.checks.map((check) => ({ ...check, enforced: check.passing || held(check.command) })),
  };
}

/** Lanes see only what is committed, so the loop's inputs are committed first and the checks tried in a lane. */
async function openLanes(scene: Scene, tree: Tree): Promise<Memory> {
  const { run, site } = scene;
  const ref = await tree.parkLeftover(refFor(run, 'earlier-work'), 'Unfinished work of an earlier run');
  const dir = run.path('baseline');
  const base = await once(run.path('baseline', 'base.json'), () => tree.workspace.begin(NOTHING_UNLANDED));
  const { refusal } = await land(run, tree, dir, {
    base,
    head: base.head,
    unlanded: NOTHING_UNLANDED,
    message: 'Add the plan\n',
  });
  if (refusal)
    throw new RalphError(`--parallel must commit the plan first, and git refused (${refusal.how}): ${refusal.excerpt}`);

  const memory = await recheck(scene, dir);
  const enforced = memory.checks.flatMap(({ command, passing }) => (passing ? command : []));
  const results = await runChecks(run, await openLane(run, site, memory, 0), run.path('baseline-lane'), enforced);
  const failures = broken(results, memory.checks);
  if (failures.length > 0 && !run.halted) {
    throw new RalphError(
      `${nameFailures(failures)} in a fresh worktree but passes in the checkout. Commit what it needs, or give ` +
        `each worktree the rest with --setup COMMAND or --copy PATH. It ended: ${failures[0]?.excerpt.slice(-300)}`,
    );
  }
  return withWarnings(memory, ref ? [`Unfinished work of an earlier run is kept on ${ref}.`] : []);
}
