import { isClaimed } from '../../host/process/call-folder.js';
import { launchAttached } from '../../host/process/supervise.js';
import { readRecord } from '../../host/records.js';
import type { LoopStatus } from '../../loop/status.js';
import { ATTACH_FILE, attachSchema } from '../../run/store/calls.js';
import { callPath } from '../../run/store/paths.js';

/** Under `--interactive` the worker leaves the agent's command for a terminal. This gives what runs it, while one waits. */
export function waitingAgentOf({
  workflowId,
  run,
  phase,
  current: [call],
}: LoopStatus): { title: string; launch: () => Promise<unknown> } | null {
  if (!call) return null;
  const dir = callPath({ loop: workflowId, run, phase, seq: call.seq });
  const command = readRecord(`${dir}/${ATTACH_FILE}`, attachSchema);
  return command && !isClaimed(dir) ? { title: call.title, launch: () => launchAttached(dir, command) } : null;
}
