import { ParentClosePolicy, startChild } from '@temporalio/workflow';
import type { Launch, Launched } from '../loop/launch.js';
import { activitiesNamed, RETRIES } from './activities.js';
import { startOf } from './messages.js';

/** Starts a loop for a schedule or a remote client. The loop has its usual id, so it can overlap no other. */
export async function ralphLaunch(request: Launch): Promise<Launched> {
  const launched = await activitiesNamed('Read the settings and check the project', RETRIES.brief).createRun(request);
  if ('skipped' in launched) return launched;
  const { type, options } = startOf(launched, launched.isJob);
  try {
    await startChild(type, { ...options, parentClosePolicy: ParentClosePolicy.ABANDON });
    return launched;
  } catch (error) {
    await activitiesNamed('Forget the run', RETRIES.brief).dropRun(launched.ref);
    if ((error as Error).name !== 'WorkflowExecutionAlreadyStartedError') throw error;
    return { skipped: 'Another loop is running in this checkout.' };
  }
}
