// Starts the loops that work from issues: the job for one, or the queue for a label.
import { taskQueueOf } from '../../host/home.js';
import { createIssueJob, issueLoopName, sideLoopOf } from '../../run/jobs/issue.js';
import { prepareForIssues } from '../../run/jobs/prepare.js';
import { createQueue } from '../../run/jobs/issue-queue.js';
import { planRun } from '../../run/start/request.js';
import { startOf, WORKFLOWS } from '../../workflows/messages.js';
import type { Context } from '../context.js';
import { LoopHandle } from '../cluster/loop-handle.js';
import type { Started } from './start.js';

type Start = ReturnType<typeof startOf>;
type Prepared = Awaited<ReturnType<typeof planRun>> & Awaited<ReturnType<typeof prepareForIssues>>;

/** `create` is called only if the loop is not running already. */
async function startSideLoop(
  context: Context,
  nameOf: (prepared: Prepared) => string,
  create: (prepared: Prepared, loop: string) => Start | Promise<Start>,
): Promise<Started> {
  const { dir, env, flags } = context.place;
  // With a task file named, the checkout's own plans are not searched.
  const planned = await planRun({ dir, env, words: ['build'], flags: { ...flags, 'task-file': 'none' } });
  const prepared = { ...planned, ...(await prepareForIssues(planned)) };
  const name = nameOf(prepared);
  const session = await context.connect(context.place);
  const loop = new LoopHandle(session, sideLoopOf(planned.record.dir, name));
  if (await loop.isRunning()) return { loop, attached: true, intro: [] };
  const { type, options } = await create(prepared, loop.name);
  await session.within(
    (client) => client.workflow.start(type, { ...options, taskQueue: taskQueueOf(loop.name) }),
    30_000,
  );
  return { loop, attached: false, intro: prepared.intro };
}

export function startIssue(context: Context, typed: string): Promise<Started> {
  const nameOf = ({ tracker }: Prepared): string => issueLoopName(tracker.idOf(typed));
  return startSideLoop(context, nameOf, async ({ record, target, tracker }) => {
    const issue = await tracker.read(tracker.idOf(typed));
    return startOf(createIssueJob(record, target, issue, { label: null, waitsForAnswer: true }), true);
  });
}

export function startQueue(
  context: Context,
  asked: { label: string; atOnce: number; once: boolean },
): Promise<Started> {
  return startSideLoop(
    context,
    () => 'issues',
    ({ record, target }, loop) => {
      createQueue({ ...asked, target, request: { ...record, loop } });
      const { options } = startOf({ ref: { loop, run: record.run }, phases: ['build'] });
      return { type: WORKFLOWS.issues, options };
    },
  );
}
