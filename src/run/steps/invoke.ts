import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { sizeOf } from '../../host/files.js';
import { once, writeRecord } from '../../host/records.js';
import { NOTHING_UNLANDED } from '../../host/workspace/types.js';
import { RalphError } from '../../loop/errors.js';
import { iterationLimit, spentLimit } from '../../loop/limits.js';
import { STOPPED, type Ending } from '../../loop/outcomes.js';
import { callAgent } from '../agent/call.js';
import { MODES } from '../modes/registry.js';
import type { Called, Scene } from '../modes/types.js';
import { claimCheckout } from '../place/claim.js';
import { openLane, readyLane } from '../place/lanes.js';
import { readTaskText } from '../project.js';
import { callSpecFor } from '../prompt/call-spec.js';
import { stopFileEnding } from '../stop-file.js';
import { ASSIGNMENT_FILE, RECORD_FILE } from '../store/iterations.js';
import { writeMemory } from '../store/memory.js';
import { pendingGuidance } from '../store/orders.js';
import type { Iteration, Ready, Skip } from './iteration.js';
import { inTurn, refreshed, sceneOf, situationOf } from './scene.js';

/** The worker holds the limits by itself, whatever a workflow asks of it. */
function endingNow({ run, site }: Scene): Ending | null {
  if (run.halted) return STOPPED;
  const limits = run.limits();
  const reason = spentLimit(limits, run.totals(), Date.now()) ?? iterationLimit(limits, run.iterationsUsed());
  return stopFileEnding(run, site.dir) ?? (reason ? { outcome: 'limit', reason } : null);
}

async function getReady(iteration: Iteration): Promise<Ready | Skip> {
  const { run, site, assignment } = iteration;
  const { task, lane } = assignment;
  writeRecord(iteration.path(ASSIGNMENT_FILE), assignment);
  // A lane must not wait for the merge queue, which reads the checkout's task file by itself.
  const scene = lane === null ? await inTurn(run.ref, () => Promise.resolve(refreshed(sceneOf(run)))) : sceneOf(run);
  const ending = endingNow(scene);
  if (ending) return { why: ending.reason, ending };
  const { ready, approval } = situationOf(scene).board;
  if (approval) return { why: 'It waits for approval.', ending: null };
  if (!ready.some(({ key, title }) => key === task.key && title === task.title))
    return { why: 'The task is no longer ready.', ending: null };

  claimCheckout(run, site.claim);
  const { memory } = scene;
  const tree = lane === null ? iteration.tree(memory) : await openLane(run, site, memory, lane);
  if (lane !== null) await readyLane(run, site, memory, tree, task.key);
  const { keepsWork } = MODES[run.phase];
  const cleared = lane === null && (await MODES[run.phase].makeWay?.(scene, tree, task.key));
  if (cleared && cleared !== memory) writeMemory(run.ref, cleared);
  const unlanded = keepsWork ? tree.leftover().unlanded : NOTHING_UNLANDED;
  const base = await tree.workspace.begin(unlanded);
  if (lane === null && site.repo && base.branch !== site.repo.branch) {
    throw new RalphError(
      `The checkout has moved from ${site.repo.branch} to ${base.branch}. Switch back and start again.`,
    );
  }
  const guidance = pendingGuidance(run.ref);
  return {
    base,
    tasks: keepsWork ? memory.tasks : { text: readTaskText(tree.dir, memory.taskFile), keys: {} },
    progressBytes: memory.progressFile ? sizeOf(resolve(tree.dir, memory.progressFile)) : 0,
    spec: callSpecFor(
      scene,
      assignment,
      unlanded,
      guidance.map(({ text }) => text),
    ),
    guidance: guidance.map(({ id }) => id),
  };
}

/** Makes the iteration's call, adopts it, or finds it made. */
export async function invoke(iteration: Iteration): Promise<Called | Skip> {
  const { run, assignment } = iteration;
  if (existsSync(iteration.path(RECORD_FILE))) return { why: 'The iteration is over.', ending: null };
  const ready = await once(iteration.path('before.json'), () => getReady(iteration));
  if ('why' in ready) return ready;
  const scene = sceneOf(run);
  const call = await callAgent(run, iteration.tree(scene.memory), assignment, iteration.dir, ready.spec);
  return call.started
    ? { ...scene, iteration, ready, call }
    : { why: 'The run ended before the call began.', ending: endingNow(scene) };
}

/** Runs one of the mode's judging steps on a call that has ended. */
export async function judgeStep(iteration: Iteration, step: 'validate' | 'review'): Promise<void> {
  const called = await invoke(iteration);
  if ('call' in called) await MODES[iteration.run.phase][step]?.(called);
}
