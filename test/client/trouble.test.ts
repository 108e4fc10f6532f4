import { expect, test } from '@jest/globals';
import { troubleIn } from '../../src/service/cluster/snapshot.js';

const [SCHEDULED, STARTED] = [1, 2];

test.each([
  ['waits for its next attempt', 'PassingTrouble', SCHEDULED, 60, 'The disk is full.'],
  ['has only just begun again', 'PassingTrouble', STARTED, -60, 'The disk is full.'],
  ['is well under way again', 'PassingTrouble', STARTED, 60, null],
  ['lost only its worker', 'WorkerRestarted', SCHEDULED, 60, null],
])('A step that %s', (_, type, state, agoSeconds, reason) => {
  const lastFailure = { message: 'The disk is full.', applicationFailureInfo: { type } };
  const lastStartedTime = { seconds: Date.now() / 1000 - agoSeconds };
  expect(troubleIn({ raw: { pendingActivities: [{}, { state, lastFailure, lastStartedTime }] } } as never)).toBe(
    reason,
  );
});
