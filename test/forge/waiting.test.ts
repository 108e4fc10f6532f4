import { expect, test } from '@jest/globals';
import { clientOf } from '../support/cluster.js';
import { until } from '../support/scratch.js';
import { GitHub, machineWith } from './services/github/index.js';

const machine = machineWith('current');
const WEEK_SECONDS = 7 * 24 * 3600;
/** With an interval of 18 minutes, all but the first few waits are three hours long. */
const LOOKS = 62;

test('a week of waiting, with each timer cut short, costs a request a look and keeps the history small', async () => {
  const github = new GitHub();
  const project = github.project(machine, { tasks: ['one'] });
  const { workflowId } = await project.start('build', '--follow', '--poll-interval', '18m', '--detach');
  await project.status(({ state }) => state === 'waiting');
  const { workflow } = await clientOf(machine);
  const handle = workflow.getHandle(workflowId);
  const wakeUntil = (condition: () => unknown) =>
    until(async () => {
      if (!(await handle.describe()).raw.pendingActivities?.length) await handle.signal('resume');
      return condition();
    });
  const before = github.server.requests.length;
  await wakeUntil(() => github.server.requests.length >= before + LOOKS);

  let [waitedSeconds, runs] = [0, 0];
  for (let runId: string | null | undefined = (await handle.describe()).runId; runId; runs++) {
    const events = (await workflow.getHandle(workflowId, runId).fetchHistory()).events!;
    expect(events.length).toBeLessThan(600);
    for (const event of events)
      waitedSeconds += Number(event.timerStartedEventAttributes?.startToFireTimeout?.seconds ?? 0);
    runId = events[0].workflowExecutionStartedEventAttributes!.continuedExecutionRunId;
  }
  expect(waitedSeconds).toBeGreaterThan(WEEK_SECONDS);
  expect(runs).toBeGreaterThan(1);

  github.pulls[0].state = 'CLOSED';
  await until(
    async () =>
      await handle.signal('resume').then(
        () => false,
        () => true,
      ),
  );
  expect(await handle.result()).toMatchObject({ outcome: 'stopped', reason: 'Pull request 1 was closed.' });
});
