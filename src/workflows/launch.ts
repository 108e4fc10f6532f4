import { ParentClosePolicy, startChild } from '@temporalio/workflow';
import type { Launch, Launched } from '../loop/launch.js';
import { labelled } from './activities.js';
import { startOf } from './messages.js';

/** Starts a loop for a schedule or a remote client. The loop has its usual id, so it can overlap no other. */
export async function ralphLaunch(request: Launch): Promise<Launched> {
  const launched = await labelled('Read the settings and check the project').createRun(request);
  if ('skipped' in launched) return launched;
  const { type, options } = startOf(launched);
  try {
    await startChild(type, { ...options, parentClosePolicy: ParentClosePolicy.ABANDON });
    return launched;
  } catch (error) {
    await labelled('Forget the run').dropRun(launched.ref);
    if ((error as Error).name !== 'WorkflowExecutionAlreadyStartedError') throw error;
    return { skipped: 'Another loop is running in this checkout.' };
  }
}
