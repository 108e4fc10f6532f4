// What is particular to Jira. The contract tests have the rest.
import { beforeEach, expect, test } from '@jest/globals';
import type { Note } from '../../src/forges/comment.js';
import { JiraApi } from '../../src/forges/jira/api.js';
import type { Tracker } from '../../src/forges/tracker.js';
import { ourStatusOn, trustIn } from '../../src/run/forge/issue-trust.js';
import { documentWith } from './services/jira/documents.js';
import { TOKENS } from './services/jira/server.js';
import { USERS, type Jira } from './services/jira/state.js';
import { jiraWorld } from './services/jira/world.js';

let world: Awaited<ReturnType<typeof jiraWorld>>;
let jira: Jira;
let tracker: Tracker;
let id: string;

beforeEach(async () => {
  world = await jiraWorld();
  jira = world.jira;
  tracker = await world.tracker();
  id = await world.addIssue({ title: 'Work' });
});

test('a wrong token is refused, though a search would only find nothing', async () => {
  const wrong = await world.tracker({ ...world.env, JIRA_API_TOKEN: 'wrong' });
  await expect(wrong.list('ralph')).rejects.toThrow('JIRA_EMAIL and JIRA_API_TOKEN are not accepted.');
});

test("a token with scopes works through the gateway alone, and an issue's address is still the site's", async () => {
  const direct = await world.tracker({ ...world.env, JIRA_API_TOKEN: TOKENS.write });
  await expect(direct.checkAccess()).rejects.toThrow('https://api.atlassian.com/ex/jira/');
  const throughGateway = await world.tracker({ ...world.readOnlyEnv, JIRA_API_TOKEN: TOKENS.write });
  await throughGateway.checkAccess();
  expect((await throughGateway.read(id)).url).toBe(`${world.server.origin}/browse/${id}`);
});

test('missing permissions are named, and one may stand in for another', async () => {
  for (const key of ['LINK_ISSUES', 'ASSIGN_ISSUES']) jira.permissions.delete(key);
  await expect(tracker.checkAccess()).rejects.toThrow(': Link Issues, Assign Issues or Browse users and groups.');
  jira.permissions.add('LINK_ISSUES').add('USER_PICKER');
  await tracker.checkAccess();
  expect((await tracker.read(id)).changes[0].by.role).toBe('writer');
});

test.each([
  ['the old search', 'search', { jql: 'labels = "a"' }, /410/],
  ['a comment that is plain text', 'issue/ENG-1/comment', { body: 'Hello' }, /not valid/],
  ['an empty text node', 'issue/ENG-1/comment', { body: documentWith('') }, /not valid/],
  ['a field that is not known', 'search/jql', { jql: 'labels = "a"', startAt: 0 }, /not valid/],
])('the stand-in refuses %s', async (_, path, body, problem) => {
  await expect(new JiraApi(world.env).http.send('POST', path, body)).rejects.toThrow(problem);
});

test('the list lags behind an issue, and reading it does not', async () => {
  await world.label(id, 'ralph');
  expect((await tracker.list('ralph')).issues).toEqual([]);
  await world.closeIssue(id);
  expect((await tracker.list('ralph')).issues).toMatchObject([{ id, updatedAt: expect.stringMatching(/Z$/) }]);
  expect((await tracker.read(id)).isOpen).toBe(false);
});

test('a writer is a person who can be assigned the issue', async () => {
  for (const user of Object.values(USERS)) jira.addComment(jira.issue(id), user, documentWith('Hello'));
  const roles = Object.fromEntries((await tracker.read(id)).comments.map(({ author }) => [author.name, author.role]));
  expect(roles).toEqual({
    runner: 'writer',
    maintainer: 'writer',
    stranger: 'other',
    customer: 'other',
    automation: 'bot',
  });
});

test("neither another label nor a custom field called labels makes a stranger's label a writer's", async () => {
  jira.setLabels(jira.issue(id), USERS.stranger, ['ralph']);
  await world.label(id, 'other');
  jira.record(jira.issue(id), USERS.maintainer, 'labels', null, 'ralph', 'customfield_10001');
  expect(trustIn(await tracker.read(id), 'ralph').distrust).toBe('Nobody with write access has labelled it.');
});

test('no comment is passed over when one is deleted between two pages', async () => {
  for (let count = 0; count <= 101; count++) await world.commentOnIssue(id, 'maintainer', `Remark ${count}`);
  jira.routes.beforeNext(/startAt=100/, () => jira.issue(id).comments.shift());
  expect((await tracker.read(id)).comments.map(({ body }) => body)).toContain('Remark 100');
});

test('a status with an empty or a very long paragraph is accepted', async () => {
  const paragraphs: Note['paragraphs'] = [
    { kind: 'text', text: '' },
    { kind: 'quote', text: 'x'.repeat(40_000) },
    { kind: 'link', text: 'https://example.com/acme/app/pulls/7' },
  ];
  await tracker.comment(id, { mark: { kind: 'status', about: '' }, paragraphs }, null);
  expect(ourStatusOn(await tracker.read(id))?.body).toContain('pulls/7');
});

test('the usual statuses are chosen, with a resolution where the screen demands one', async () => {
  jira.workflow['In Progress'] = [{ to: "Won't Do" }, { to: 'Done', needsResolution: true }];
  await tracker.claim(id);
  expect(jira.issue(id).status).toBe('In Progress');
  await tracker.finish(id);
  expect(jira.issue(id)).toMatchObject({ status: 'Done', resolution: 'Fixed' });
});

test('an issue is not given up for want of a way to finish it', async () => {
  jira.workflow['To Do'] = [{ to: "Won't Do" }];
  await expect(tracker.finish(id)).rejects.toThrow(`${id} has no transition from To Do`);
});

test('a transition that meets another change can be tried again', async () => {
  jira.routes.beforeNext(/transitions\?/, () => world.server.troubles.push([409, { errorMessages: ['Conflict'] }]));
  await expect(tracker.claim(id)).rejects.toMatchObject({ name: 'ServiceAway' });
  await tracker.claim(id);
  expect(jira.issue(id).status).toBe('In Progress');
});
