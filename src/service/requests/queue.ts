import { taskQueueOf } from '../../host/home.js';
import { requestQueueOf } from '../../run/jobs/request-queue.js';
import type { WorkRequest } from '../../run/requests/request-record.js';
import { LOOK_SIGNAL, startOf, WORKFLOWS } from '../../workflows/messages.js';
import type { Session } from '../cluster/session.js';
import type { Context } from '../context.js';
import { placeOf } from '../projects/project.js';
import { forRequest } from './settings.js';

/** The cluster that the request was added on. */
export const sessionFor = (context: Context, { asked }: WorkRequest): Promise<Session> =>
  context.connect(forRequest({ ...placeOf(context, asked.loop), env: asked.env }));

/** Has the folder's queue look at its requests now, and starts it if it is not running. */
export async function wakeQueue(session: Session, dir: string): Promise<void> {
  const ref = requestQueueOf(dir);
  const { options } = startOf({ ref, phases: ['build'] });
  const start = { ...options, taskQueue: taskQueueOf(ref.loop), signal: LOOK_SIGNAL, signalArgs: [] };
  await session.within((client) => client.workflow.signalWithStart(WORKFLOWS.issues, start), 30_000);
}
