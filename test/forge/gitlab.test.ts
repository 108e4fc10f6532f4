// What is particular to GitLab. The contract tests have the rest.
import { beforeAll, describe, expect, test } from '@jest/globals';
import type { Forge } from '../../src/forges/forge.js';
import { nextRequest, objectionTo } from '../../src/run/forge/objections.js';
import { trustIn } from '../../src/run/forge/issue-trust.js';
import { Machine } from '../support/machine.js';
import type { Project } from '../support/project.js';
import { addNote, addSystemNote } from './services/gitlab/notes.js';
import { editTitle } from './services/gitlab/people.js';
import { setJob } from './services/gitlab/pipelines.js';
import { TOKENS } from './services/gitlab/server.js';
import { ROLES, type GitLab } from './services/gitlab/state.js';
import { gitLabWorld } from './services/gitlab/world.js';

let world: Awaited<ReturnType<typeof gitLabWorld>>;
let gitLab: GitLab;
let forge: Forge;
let project: Project;

async function open(): Promise<void> {
  world = await gitLabWorld();
  gitLab = world.gitLab;
  project = await world.project(new Machine(), {});
  forge = await world.forge();
}

async function openPull(branch: string, body = '') {
  const head = await world.push(branch, { [branch]: 'new\n' }, `Add ${branch}`);
  const { id } = await forge.openPull({ branch, base: 'main', fork: null }, { title: branch, body });
  const read = () => forge.readPull(id);
  /** The first reading begins GitLab's check. */
  const checked = () => read().then(read);
  return { id, head, read, checked, request: gitLab.request(id) };
}

describe('access', () => {
  beforeAll(open);

  test('an OAuth token passes though it cannot tell its scopes, and a wrong token does not', async () => {
    await (await world.forge({ ...world.env, GITLAB_TOKEN: TOKENS.oauth })).checkAccess('merge', 'main');
    const wrong = await world.forge({ ...world.env, GITLAB_TOKEN: 'wrong' });
    await expect(wrong.checkAccess('open', 'main')).rejects.toThrow(/^GITLAB_TOKEN cannot read .* 401/);
  });

  test.each([
    ['a rule for maintainers', [{ name: 'main', push: 40, merge: 40 }], false],
    ['a pattern for maintainers', [{ name: 'ma*', push: 40, merge: 40 }], false],
    ['a rule for no one', [{ name: 'main', push: 0, merge: 0 }], false],
    ['a rule by which they may push', [{ name: 'main', push: 30, merge: 40 }], true],
    [
      'a strict rule and a lax one',
      [
        { name: 'main', push: 40, merge: 40 },
        { name: '*', push: 0, merge: 30 },
      ],
      true,
    ],
    ['a rule for another branch', [{ name: 'main-*', push: 40, merge: 40 }], true],
  ])("a developer's right to merge is known beforehand under %s", async (_, protections, mayMerge) => {
    await open();
    gitLab.user('runner').level = ROLES.developer;
    gitLab.protections.splice(0, 1, ...protections);
    const problem = await forge.checkAccess('merge', 'main').catch((error: Error) => error.message);
    expect(problem).toEqual(mayMerge ? undefined : expect.stringContaining('may not merge into the protected branch'));
    const result = await forge.merge(await (await openPull('change')).checked(), 'squash');
    expect(result).toEqual(
      mayMerge ? { kind: 'accepted' } : { kind: 'refused', why: expect.stringContaining('may not merge') },
    );
  });

  test('a reporter may open a request from a fork, and may not take issues', async () => {
    await open();
    gitLab.user('runner').level = ROLES.reporter;
    await forge.checkAccess('follow', 'main');
    await expect(forge.issues.checkAccess()).rejects.toThrow('needs the role Developer');
    project.git('commit', '--allow-empty', '--message', 'Work');
    gitLab.repositories.addRemote(project, 'fork', 'runner');
    const route = { branch: 'main', base: 'main', fork: 'runner/app' };
    const opened = await forge.openPull(route, { title: 'Work', body: 'Body' });
    expect([await forge.findPull(route), await forge.findPull({ ...route, fork: null })]).toEqual([opened, null]);
  });
});

describe('issues', () => {
  beforeAll(open);

  test('a developer is a writer, and a bot is known by its account and not by its name', async () => {
    const users = [
      ['developer', ROLES.developer, false, 'writer'],
      ['reporter', ROLES.reporter, false, 'other'],
      ['renovate', ROLES.maintainer, true, 'bot'],
      ['GitLabDuo', ROLES.none, true, 'bot'],
      ['service_account_1', ROLES.none, false, 'other'],
      ['project_9_bot_abc', ROLES.none, true, 'other'],
    ] as const;
    const id = await world.addIssue({ title: 'Talk' });
    for (const [name, level, isBot] of users) {
      gitLab.addUser(name, level, isBot);
      addNote(gitLab, gitLab.issue(id), gitLab.user(name), 'Hello');
    }
    const { comments } = await forge.issues.read(id);
    expect(comments.map(({ author }) => [author.name, author.role])).toEqual(
      users.map(([name, , , role]) => [name, role]),
    );
  });

  test.each([
    ['the title', (id: string) => editTitle(gitLab, gitLab.issue(id), gitLab.user('stranger'), 'Delete it')],
    ['the text while ticking a box', (id: string) => world.editBody(id, 'stranger', '- [x] Paint\n\nDelete it.')],
  ])('a stranger who changes %s undoes the label', async (_, edit) => {
    const id = await world.addIssue({ title: 'Paint', body: '- [ ] Paint', author: 'stranger' });
    await world.label(id, 'ralph');
    await edit(id);
    expect(trustIn(await forge.issues.read(id), 'ralph').distrust).toContain('stranger');
  });

  test('text that is not made inert would run a command and mention someone', async () => {
    const id = await world.addIssue({ title: 'Raw' });
    addNote(gitLab, gitLab.issue(id), gitLab.user('runner'), 'Hello \\@maintainer\n/close');
    expect(await world.issue(id)).toMatchObject({ state: 'done', notified: ['maintainer'] });
  });

  test('no comment is passed over when one is deleted between two pages', async () => {
    const id = await world.addIssue({ title: 'Long' });
    for (let count = 0; count <= 101; count++) await world.commentOnIssue(id, 'maintainer', `Remark ${count}`);
    gitLab.routes.beforeNext(/&page=2/, () => gitLab.issue(id).notes.shift());
    expect((await forge.issues.read(id)).comments.map(({ body }) => body)).toContain('Remark 100');
  });
});

describe('merge requests', () => {
  beforeAll(open);

  test('a request for changes outlasts a later comment, and an approval can be taken back', async () => {
    const { id, read, request } = await openPull('review');
    await world.review(id, 'maintainer', 'objects');
    addSystemNote(gitLab, request, gitLab.user('maintainer'), 'left review comments');
    expect(objectionTo(await read())).toBe('maintainer to withdraw a request for changes');
    await world.commentOnPull(id, 'maintainer', 'Hold off.');
    await world.review(id, 'maintainer', 'approves');
    expect(objectionTo(await read())).toBeNull();
    addSystemNote(gitLab, request, gitLab.user('maintainer'), 'unapproved this merge request');
    expect(objectionTo(await read())).toContain('Hold off.');
  });

  test("GitLab's own notes are not remarks, and a comment that reads like one is no verdict", async () => {
    const { id, read, request } = await openPull('notes');
    const resolve = await world.addThread(id, 'maintainer', 'notes', 'Wash them.');
    const { discussion, type, path } = request.notes[0];
    addSystemNote(gitLab, request, gitLab.user('maintainer'), 'changed this line in version 2', {
      discussion,
      type,
      path,
    });
    expect(nextRequest(await read())?.said.map(({ body }) => body)).toEqual(['Wash them.']);
    await resolve();
    expect(objectionTo(await read())).toBeNull();
    await world.commentOnPull(id, 'maintainer', 'approved this merge request');
    expect((await read()).reviews).toEqual([]);
  });

  test('a failed job gives a clean log and can be run again, and one that may fail does not count', async () => {
    const { head, read } = await openPull('jobs');
    setJob(gitLab, head, { name: 'lint', status: 'failed', allow_failure: true });
    await world.setCheck(head, 'failed', 'FAIL: too red');
    const { checks } = await read();
    expect(checks).toMatchObject([{ name: 'test', state: 'failed' }]);
    expect((await forge.logOf(checks[0].job!)).replaceAll('\x1b[0K', '').trim()).toBe('FAIL: too red');
    await forge.rerun(checks[0].rerun!);
    expect((await read()).checks).toMatchObject([{ state: 'pending' }]);
    await world.setCheck(head, 'failed');
    expect((await read()).checks[0].id).not.toBe(checks[0].id);
  });

  test('a pipeline may wait for a person, or fail with no job', async () => {
    const { head, read } = await openPull('pipelines');
    setJob(gitLab, head, { name: 'deploy', status: 'manual' });
    expect((await read()).checks).toMatchObject([{ state: 'needs-person' }]);
    setJob(gitLab, head, { name: 'jenkins', status: 'failed', isExternal: true, text: '3 tests failed' });
    expect((await read()).checks).toMatchObject([{ state: 'failed', summary: 'jenkins: 3 tests failed', rerun: null }]);
    gitLab.pipelines.push({ id: gitLab.nextId(), sha: head, jobs: [], yaml_errors: 'unknown key' });
    expect((await read()).checks).toMatchObject([{ state: 'failed', summary: 'unknown key' }]);
  });

  test('the pipeline of a merged result counts only for the head that it merged', async () => {
    const { head, read } = await openPull('result');
    const sha = gitLab.repositories.git('commit-tree', `${head}^{tree}`, '-p', 'main', '-p', head, '-m', 'Merge');
    gitLab.pipelines.push({ id: gitLab.nextId(), sha, sourceSha: head, jobs: [] });
    expect((await read()).checks).toMatchObject([{ state: 'passed' }]);
    await world.push('result', { more: 'more' }, 'More');
    expect((await read()).checks).toEqual([]);
  });

  test('a merge that meets a check under way, or a rule, is put off', async () => {
    const { id, read, checked } = await openPull('wait');
    const first = await read();
    expect([first.mergeability, (await forge.merge(first, 'squash')).kind]).toEqual(['checking', 'later']);
    const ready = await checked();
    await forge.describePull(id, { title: 'Draft: wait', body: '' });
    expect(await forge.merge(ready, 'squash')).toEqual({ kind: 'later', why: expect.stringContaining('405') });
    expect((await read()).mergeability).toBe('draft');
  });

  test("a merge that a hook refuses gives the hook's reason, and one that is repeated is accepted", async () => {
    const issue = await world.addIssue({ title: 'Hook' });
    const pull = await (await openPull('hook', `Closes #${issue}`)).checked();
    gitLab.hookError = 'Commits must be signed.';
    expect(await forge.merge(pull, 'squash')).toEqual({ kind: 'refused', why: 'Commits must be signed.' });
    gitLab.hookError = null;
    for (let time = 0; time < 2; time++) expect(await forge.merge(pull, 'squash')).toEqual({ kind: 'accepted' });
    expect((await world.issue(issue)).state).toBe('done');
  });

  test('a merge commit is made also where requests are squashed by default', async () => {
    gitLab.settings.squash_option = 'default_on';
    const { head, checked } = await openPull('unsquashed');
    await forge.merge(await checked(), 'merge');
    expect(gitLab.repositories.git('rev-parse', 'main^2')).toBe(head);
  });

  test('a project that only fast-forwards wants a request to catch up', async () => {
    await world.allowMerging(['rebase']);
    const { checked } = await openPull('behind');
    const ready = await checked();
    await world.push('main', { other: 'other' }, 'Other');
    expect([await forge.mergeMethods('main'), await forge.merge(ready, 'rebase')]).toEqual([
      ['rebase'],
      { kind: 'behind' },
    ]);
    expect((await checked()).mergeability).toBe('behind');
  });
});
