// What the reviewer and the tester share: the reviewer's agent, a worktree of their own, and how a call is put off.
import { pathsOf } from '../../host/git/trees.js';
import { isClaimed } from '../../host/process/call-folder.js';
import { describeFailure, wasInterrupted } from '../agent/call-ending.js';
import { chooseAgent, type AgentChoice } from '../agent/choice.js';
import { promptSourceOf } from '../agent/prompt-source.js';
import { reserveOf } from '../agent/reserve.js';
import { hasPool } from '../pool/pool.js';
import type { Interruption } from '../store/call-record.js';
import type { CallResult } from '../store/calls.js';
import type { CandidateRecord } from '../store/candidates.js';
import type { Run } from '../store/run.js';
import type { WorktreeJob } from '../verify/check-worktrees.js';
import { listLocalFiles } from '../workspace/local-files.js';
import type { WorkDir } from '../workspace/work-dir.js';

export function reviewingAgent(run: Run, promptName: string): AgentChoice {
  return chooseAgent(run.settings(promptSourceOf(run, promptName).settings), 'review', run.env, run.record.dir);
}

/** The agent's own settings are often in a file that git does not track. */
export async function untrackedFilesOf(
  folder: WorkDir | null,
  work: Pick<CandidateRecord, 'paths' | 'shared'>,
): Promise<WorktreeJob['extra']> {
  const local = folder ? await listLocalFiles(folder, work) : [];
  const paths = pathsOf(
    local.filter(({ kind, isTracked }) => !isTracked && (kind === 'ignored' || kind === 'uncommitted')),
  );
  return folder && paths.length > 0 ? { root: folder.root, paths } : undefined;
}

/** Why the call in `dir` may not begin now. `what` is as in "review". */
export function waitForQuota(run: Run, agent: AgentChoice, dir: string, what: string): Interruption | null {
  const reserve = isClaimed(dir) || hasPool(run) ? null : reserveOf(run, agent);
  return reserve && { summary: `The ${what} waits: ${reserve.message}.`, trouble: reserve, ending: null };
}

/** Null for a call that ended by itself, well or not. */
export function interruptionOf(run: Run, call: CallResult, what: string): Interruption | null {
  if (!wasInterrupted({ run, call })) return null;
  const killed = call.cut === 'lost' ? { kind: 'transient' as const, message: `the ${what} was killed` } : null;
  return {
    summary: `The ${what} did not finish. ${describeFailure(call)}`,
    trouble: call.trouble ?? killed,
    ending: null,
  };
}
