import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { addressOf, webAddressOf } from '../../src/forges/address.js';
import { markdownOf, markIn } from '../../src/forges/comment.js';
import { detectForge } from '../../src/forges/detect.js';
import { askedWaitMs } from '../../src/forges/refusal.js';

test.each([
  ['git@github.com:acme/app.git', 'acme/app'],
  ['ssh://git@example.com:22/acme/app', 'acme/app'],
  ['https://user@example.com/acme/app.js.git/', 'acme/app.js'],
  ['git@gitlab.com:group/subgroup/app.git', 'group/subgroup/app'],
  ['/srv/app.git', undefined],
  ['C:/repos/app', undefined],
])('%s is the repository %s', (remote, path) => expect(addressOf(remote)?.path).toBe(path));

test.each([
  ['https://me:secret@example.com:8443/git/acme/app.git', null, 'https://example.com:8443/git/acme/app'],
  ['ssh://git@example.com:2222/acme/app.git', null, 'https://example.com/acme/app'],
  ['git@example.com:acme/app.git', 'http://example.com:3000', 'http://example.com:3000/acme/app'],
])('%s with the server %s is on the web at %s', (remote, server, url) =>
  expect(webAddressOf(remote, server)).toBe(url),
);

test.each([
  ['git@github.com:acme/app.git', { GITLAB_TOKEN: 'x' }, 'github'],
  ['https://gitlab.example.com/acme/app.git', {}, 'gitlab'],
  ['git@codeberg.org:acme/app.git', {}, 'gitea'],
  ['git@code.example.com:acme/app.git', { GITLAB_HOST: 'code.example.com' }, 'gitlab'],
  ['git@code.example.com:acme/app.git', { GITEA_URL: 'http://code.example.com:3000' }, 'gitea'],
  ['git@code.example.com:acme/app.git', {}, 'github'],
])('%s with %j is on %s', async (remote, env, forge) => expect(await detectForge(remote, env)).toBe(forge));

test.each([
  [{}, 0],
  [{ 'retry-after': '30' }, 30_000],
  [{ 'retry-after': 'soon' }, 0],
  [{ 'retry-after': '9999999' }, 86_400_000],
  [{ 'x-ratelimit-remaining': '7', 'x-ratelimit-reset': '99999999999' }, 0],
  [{ 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '99999999999' }, 86_400_000],
])('the headers %j ask for %d ms', (headers, waitMs) =>
  expect(askedWaitMs(new Map(Object.entries(headers)))).toBe(waitMs),
);

test.each(['`ralph-client:status `', '`ralph-client:status`'])('%s is a mark about nothing', (body) => {
  expect(markIn({ body })).toEqual({ kind: 'status', about: '' });
});

test('whatever a note quotes, it has no mention, no command and no other mark', () => {
  const pieces = ['@', 'name', '/close', '\n', '\r', ' ', '\\', '`', '_', '<!-- ralph-client:reply 7 -->'];
  const texts = fc.array(
    fc.array(fc.constantFrom(...pieces)).map((each) => each.join('')),
    { maxLength: 3 },
  );
  const property = fc.property(texts, (each) => {
    const mark = { kind: 'status' as const, about: 'now' };
    const body = markdownOf({ mark, paragraphs: each.map((text) => ({ kind: 'text', text })) });
    expect(body).not.toMatch(/^\s*\//m);
    expect(body.replace(/\\(.)/g, '$1')).not.toMatch(/(?<![a-z])@\w/);
    expect(markIn({ body })).toEqual(mark);
  });
  fc.assert(property, { seed: 24, numRuns: 500 });
});
