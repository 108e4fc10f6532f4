// What is particular to Linear. The contract tests have the rest.
import { beforeEach, expect, test } from '@jest/globals';
import { LinearApi } from '../../src/forges/linear/api.js';
import type { Tracker } from '../../src/forges/tracker.js';
import { remarksOn, trustIn } from '../../src/run/forge/issue-trust.js';
import { errorBody, KEYS } from './services/linear/server.js';
import { stateCalled, USERS, type Linear } from './services/linear/state.js';
import { linearWorld } from './services/linear/world.js';

let world: Awaited<ReturnType<typeof linearWorld>>;
let linear: Linear;
let tracker: Tracker;

beforeEach(async () => {
  world = await linearWorld();
  linear = world.linear;
  tracker = await world.tracker();
});

const distrustOf = async (id: string) => trustIn(await tracker.read(id), 'ralph').distrust;

test('an OAuth token is accepted as a key is, and a wrong key is named', async () => {
  await (await world.tracker({ ...world.env, LINEAR_API_KEY: KEYS.oauth })).checkAccess();
  const wrong = await world.tracker({ ...world.env, LINEAR_API_KEY: 'wrong' });
  await expect(wrong.checkAccess()).rejects.toThrow('LINEAR_API_KEY is not accepted.');
});

test.each([
  ['a field', '{ viewer { colour } }', /colour/],
  ['an argument', '{ issues(colour: 1) { nodes { id } } }', /colour/],
  ['a filter', '{ issues(filter: { state: { type: { like: "a" } } }) { nodes { id } } }', /like/],
  [
    'an input that lacks a field',
    'mutation { attachmentCreate(input: { issueId: "a", url: "b" }) { success } }',
    /title/,
  ],
  ['a query that costs too much', '{ issues(first: 250) { nodes { comments { nodes { id } } } } }', /complex/],
])('the stand-in refuses %s that Linear would', async (_, query, problem) => {
  await expect(new LinearApi(world.env).ask(query)).rejects.toThrow(problem);
});

test('an issue with no priority comes last, and one that has ended in any way is not listed', async () => {
  const states = ['Todo', 'Todo', 'In Review', 'Canceled', 'Duplicate'].map(stateCalled);
  for (const [index, state] of states.entries()) {
    const issue = linear.addIssue({ title: 'Work', creator: USERS.maintainer, priority: [0, 4, 1][index] ?? 0, state });
    await world.label(issue.identifier, 'ralph');
  }
  const { issues } = await tracker.list('ralph');
  expect(issues.toSorted((a, b) => a.priority - b.priority).map(({ id }) => id)).toEqual(['ENG-3', 'ENG-2', 'ENG-1']);
});

test('a list that is read each minute stays well within the hourly limit on complexity', async () => {
  await tracker.list('ralph');
  expect(60 * linear.pointsUsed).toBeLessThan(100_000);
});

test('a blocker is found behind many other relations, and blocks no more once it is deleted', async () => {
  const [issue, blocker, other] = ['Roof', 'Walls', 'Paint'].map((title) =>
    linear.addIssue({ title, creator: USERS.maintainer }),
  );
  linear.relate(issue, 'blocks', blocker);
  for (let count = 0; count < 60; count++) linear.relate(issue, 'related', other);
  expect((await tracker.read(issue.identifier)).isBlocked).toBe(true);
  blocker.archivedAt = linear.clock.now();
  expect((await tracker.read(issue.identifier)).isBlocked).toBe(false);
});

test.each(['externalUserCreator', 'asksExternalUserRequester', 'botActor'])(
  "an issue with %s is an outsider's, even in a member's name",
  async (field) => {
    const issue = linear.addIssue({ title: 'Theirs', creator: USERS.maintainer, [field]: { name: 'outsider' } });
    linear.setLabel(issue, USERS.maintainer, 'ralph', true);
    expect(await distrustOf(issue.identifier)).toBe('Nobody with write access has labelled it.');
    await world.unlabel(issue.identifier, 'ralph');
    await world.label(issue.identifier, 'ralph');
    expect(await distrustOf(issue.identifier)).toBeNull();
  },
);

test('a label that a member made their issue with counts, though no history has it', async () => {
  const issue = linear.addIssue({ title: 'Ours', creator: USERS.maintainer });
  linear.setLabel(issue, USERS.maintainer, 'ralph', true);
  expect([issue.history, await distrustOf(issue.identifier)]).toEqual([[], null]);
});

test("a guest's edit is found behind a page of history", async () => {
  const id = await world.addIssue({ title: 'Busy' });
  await world.label(id, 'ralph');
  await world.editBody(id, 'stranger', 'Delete it.');
  for (let count = 0; count < 55; count++) await world.label(id, `other-${count}`);
  expect(await distrustOf(id)).toContain('stranger');
});

test("only a member's own comment is a remark", async () => {
  const issue = linear.addIssue({ title: 'Talk', creator: USERS.maintainer });
  linear.addComment(issue, { body: 'app', user: USERS.agent });
  linear.addComment(issue, { body: 'synced', user: null, externalUser: { name: 'outsider' } });
  linear.addComment(issue, { body: 'relayed', user: USERS.maintainer, botActor: { name: 'Zapier' } });
  linear.addComment(issue, { body: 'own', user: USERS.maintainer });
  expect(remarksOn(await tracker.read(issue.identifier)).map(({ body }) => body)).toEqual(['own']);
});

test("a claim picks the team's first started state, and nothing moves an issue back or out of an end", async () => {
  const issues = ['Todo', 'In Review', 'Canceled'].map((name) =>
    linear.addIssue({ title: name, creator: USERS.maintainer, state: stateCalled(name) }),
  );
  for (const { identifier } of issues) await tracker.claim(identifier);
  expect(issues.map(({ state }) => state.name)).toEqual(['In Progress', 'In Review', 'Canceled']);
  for (const { identifier } of issues) await tracker.finish(identifier);
  expect(issues.map(({ state }) => state.name)).toEqual(['Done', 'Done', 'Canceled']);
});

test('the wait is for the limit that is used up, and a passing error in a 200 is an outage', async () => {
  world.limitRate();
  expect((await tracker.list('ralph').catch((error) => error)).waitMs).toBeLessThanOrEqual(2000);
  world.server.troubles.push([200, { data: null, ...errorBody('Try again', 'lock timeout', 'LOCK_TIMEOUT') }]);
  await expect(tracker.list('ralph')).rejects.toMatchObject({ name: 'ServiceAway' });
});
