// Somebody else's workflow: it schedules whichever of our activities it is told to, and reports how that went.
import { condition, defineUpdate, proxyActivities, setHandler } from '@temporalio/workflow';

export async function outsider(taskQueue) {
  const activities = proxyActivities({ taskQueue, startToCloseTimeout: '2m', retry: { maximumAttempts: 1 } });
  setHandler(defineUpdate('call'), (name, args) =>
    activities[name](...args).then(
      (result) => ({ result }),
      (error) => ({ error: error.cause.message }),
    ),
  );
  await condition(() => false);
}
