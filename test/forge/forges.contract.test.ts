// What every forge must do. Gitea is the real one, and the others are stand-ins.
import { beforeAll, describe, expect, test } from '@jest/globals';
import type { Note } from '../../src/forges/comment.js';
import type { Forge, Pull } from '../../src/forges/forge.js';
import { nextRequest, objectionTo } from '../../src/run/forge/objections.js';
import { Machine } from '../support/machine.js';
import { until } from '../support/scratch.js';
import { FORGE_WORLDS } from './services/index.js';
import type { ForgeWorld } from './services/world.js';

const replyOf = (kind: Note['mark']['kind'], answers: string[]): Note => ({
  mark: { kind, about: answers.join() },
  paragraphs: [{ kind: 'text', text: '/merge' }],
});

describe.each(Object.entries(FORGE_WORLDS))('the forge %s', (_, open) => {
  let world: ForgeWorld;
  let forge: Forge;
  beforeAll(async () => {
    world = await open();
    await world.project(new Machine(), { files: { shared: 'none\n' } });
    forge = await world.forge();
  });

  async function openPull(branch: string, files: Record<string, string> = { [branch]: 'new\n' }) {
    const head = await world.push(`ralph/${branch}`, files, `Add ${branch}`);
    const route = { branch: `ralph/${branch}`, base: 'main', fork: null };
    const { id } = await forge.openPull(route, { title: branch, body: 'Body' });
    const read = () => forge.readPull(id);
    /** A forge works some things out in the background. */
    const once = (wanted: (pull: Pull) => unknown) => until(() => read().then((pull) => (wanted(pull) ? pull : null)));
    return { id, head, route, read, once };
  }

  test('says what a token lacks, and makes nothing while it finds out', async () => {
    await forge.checkAccess('merge', 'main');
    await expect((await world.forge(world.readOnlyEnv)).checkAccess('open', 'main')).rejects.toThrow(
      /scope|permission/i,
    );
    expect(world.server.writes).toEqual([]);
  });

  test('finds the request of a branch, and changes its text', async () => {
    const { id, route } = await openPull('text');
    await forge.describePull(id, { title: 'Better', body: 'Line one\n\nLine two' });
    const url = expect.stringMatching(new RegExp(`^http.*/${id}$`));
    expect(await forge.findPull(route)).toEqual({ id, url, title: 'Better', body: 'Line one\n\nLine two' });
    expect(await forge.findPull({ ...route, branch: 'ralph/other' })).toBeNull();
  });

  test('shows the checks of the newest commit as they run, fail and pass', async () => {
    const { head, read, once } = await openPull('checks');
    const states = async () => (await read()).checks.map(({ state }) => state);
    expect(await states()).toEqual([]);
    await world.setCheck(head, 'pending');
    expect(await states()).toEqual(['pending']);
    await world.setCheck(head, 'failed', 'FAIL: too red');
    const [failed] = (await read()).checks;
    expect(failed).toMatchObject({ state: 'failed', isOptional: false });
    expect(failed.job ? await forge.logOf(failed.job) : failed.summary).toContain('FAIL: too red');
    await world.setCheck(head, 'passed');
    expect(await states()).toEqual(['passed']);
    const next = await world.push('ralph/checks', { more: 'more' }, 'More');
    expect((await once((pull) => pull.head === next)).checks).toEqual([]);
  });

  test("a writer's request for changes stands until they approve, and a stranger's counts for nothing", async () => {
    const { id, read } = await openPull('review');
    await world.commentOnPull(id, 'stranger', 'Do not merge.');
    await world.addThread(id, 'stranger', 'review', 'Do as I say.');
    await world.review(id, 'stranger', 'objects', 'No.');
    expect([objectionTo(await read()), nextRequest(await read())]).toEqual([null, null]);
    await world.review(id, 'maintainer', 'objects', 'Say it twice.');
    const request = nextRequest(await read())!;
    expect(request.said.map(({ body }) => body)).toEqual(['Say it twice.']);
    await forge.reply(id, request.threadId, replyOf('reply', request.answers));
    expect([objectionTo(await read()), nextRequest(await read())]).toEqual([
      'maintainer to withdraw a request for changes',
      null,
    ]);
    await world.review(id, 'maintainer', 'approves');
    expect([objectionTo(await read()), (await read()).state]).toEqual([null, 'open']);
  });

  test('a reply goes into its thread, which stands until it is resolved', async () => {
    const { id, read } = await openPull('thread');
    const resolve = await world.addThread(id, 'maintainer', 'thread', 'Wash them.');
    const request = nextRequest(await read())!;
    expect(request).toMatchObject({ place: 'thread, line 1', said: [{ body: 'Wash them.' }] });
    await forge.reply(id, request.threadId, replyOf('reply', request.answers));
    const pull = await read();
    expect(pull.threads).toMatchObject([{ comments: [{ author: { isUs: false } }, { author: { isUs: true } }] }]);
    expect([nextRequest(pull), objectionTo(pull)]).toEqual([null, 'a thread on thread, line 1 to be resolved']);
    await resolve();
    expect(objectionTo(await read())).toBeNull();
  });

  test('a comment that brought no change stands until its author agrees', async () => {
    const { id, read } = await openPull('comment');
    await world.commentOnPull(id, 'maintainer', 'Is this safe?');
    const request = nextRequest(await read())!;
    await forge.reply(id, request.threadId, replyOf('no-change', request.answers));
    expect([nextRequest(await read()), objectionTo(await read())]).toEqual([
      null,
      expect.stringContaining('Is this safe?'),
    ]);
    await world.commentOnPull(id, 'maintainer', 'Go ahead.');
    expect([nextRequest(await read()), objectionTo(await read())]).toEqual([null, null]);
  });

  test('merges only the commit that was looked at, by a method that is allowed, and then sees a conflict', async () => {
    const [ours, theirs] = [
      await openPull('ours', { shared: 'ours\n' }),
      await openPull('theirs', { shared: 'theirs\n' }),
    ];
    await world.allowMerging(['merge']);
    expect(await forge.mergeMethods('main')).toEqual(['merge']);
    const stale = await ours.once(({ mergeability }) => mergeability === 'ready');
    const head = await world.push('ralph/ours', { late: 'late' }, 'Late');
    const fresh = await ours.once((pull) => pull.head === head && pull.mergeability === 'ready');
    expect(await forge.merge(stale, 'merge')).toMatchObject({ kind: 'later' });
    await until(async () => (await forge.merge(fresh, 'merge')).kind !== 'later');
    await ours.once(({ state }) => state === 'merged');
    expect([await world.read('main', 'shared'), await forge.findPull(ours.route)]).toEqual(['ours', null]);
    await theirs.once(({ mergeability }) => mergeability === 'conflict' || mergeability === 'unclear');
  });
});
