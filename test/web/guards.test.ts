// What this test's own page refuses.
import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { CATALOGUE } from '../../src/service/catalogue.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { build } from '../support/steps.js';
import { ask, serveOn } from '../support/web-server.js';

const machine = new Machine();
const agent = 'echo "The token is $API_TOKEN" | tee "$TASK.txt" "$RALPH_ARTIFACTS/notes.txt"; tick';
const project = new Project(machine, { tasks: ['T1: one'], agent, env: { API_TOKEN: 'hunter2hunter2' } });
const tokens: Record<string, string> = {};
let site: Awaited<ReturnType<typeof serveOn>>;
let loop: string;
let run: string;

const callAs = (who: string, name: string, body: unknown = {}, headers = {}) =>
  ask(site.origin, `/api/${name}`, {
    body,
    headers: { authorization: tokens[who] && `Bearer ${tokens[who]}`, ...headers },
  });
const valueOf = async (...call: Parameters<typeof callAs>) => JSON.parse((await callAs(...call)).text).value;
const ACTIONS = Object.entries(CATALOGUE).flatMap(([name, { kind }]) => (kind === 'action' ? name : []));

beforeAll(async () => {
  ({ workflowId: loop, run } = await build(project));
  site = await serveOn(machine, '--url', 'https://tunnel.example');
  tokens.owner = (await valueOf('nobody', 'signIn', { code: site.code })).token;
  for (const [name, role] of [
    ['vera', 'view'],
    ['dan', 'decide'],
    ['gone', 'decide'],
  ] as const) {
    const { key } = await machine.json(['access', 'add', name, '--role', role]);
    tokens[name] = (await valueOf('nobody', 'signIn', { key })).token;
  }
});

test('nothing is answered without a token, with a made-up one, or with one in a cookie or the address', async () => {
  tokens.guess = 'a'.repeat(43);
  for (const name of [...Object.keys(CATALOGUE), 'devices', 'pair', 'signOut'])
    for (const who of ['nobody', 'guess']) expect([name, (await callAs(who, name)).status]).toEqual([name, 401]);
  expect((await callAs('nobody', `inbox?token=${tokens.owner}`, {}, { cookie: `token=${tokens.owner}` })).status).toBe(
    401,
  );
});

test('a code works once, and a wrong key never', async () => {
  for (const proof of [{ code: site.code }, { key: 'wrong' }, { key: '' }, { code: {} }, {}])
    expect((await callAs('nobody', 'signIn', proof)).status).toBe(401);
});

test('a token ends with its key, also when the name is given a new one, and with its device', async () => {
  expect((await callAs('gone', 'inbox')).status).toBe(200);
  await machine.json(['access', 'remove', 'gone']);
  const { key } = await machine.json(['access', 'add', 'gone', '--role', 'view']);
  expect((await callAs('gone', 'inbox')).status).toBe(401);

  tokens.gone = (await valueOf('nobody', 'signIn', { key })).token;
  const { own } = await valueOf('gone', 'devices');
  expect(await valueOf('vera', 'signOut', { id: own })).toEqual({ removed: false });
  await machine.json(['access', 'remove', own]);
  expect((await callAs('gone', 'inbox')).status).toBe(401);
});

test("a viewer's token reads, and is refused every action, also on a phone that it pairs", async () => {
  const { url } = await valueOf('vera', 'pair');
  tokens.phone = (await valueOf('nobody', 'signIn', { code: url.replace('https://tunnel.example/#code=', '') })).token;
  expect((await valueOf('phone', 'inbox')).items).toMatchObject([{ kind: 'landed' }]);
  for (const name of ACTIONS)
    for (const who of ['vera', 'phone'])
      expect([name, (await callAs(who, name, { loop })).status]).toEqual([name, 403]);
});

test('not even the owner can name a command or a budget through the page, or read a secret', async () => {
  for (const who of ['dan', 'owner']) {
    expect((await callAs(who, 'undo', { loop, task: 'T1', settings: { validate: ['touch unwanted'] } })).status).toBe(
      403,
    );
    expect((await callAs(who, 'retry', { loop, settings: { 'max-cost': 100 } })).status).toBe(403);
    expect((await callAs(who, 'set', { loop, values: { 'max-cost': '100' } })).status).toBe(403);
    expect((await callAs(who, 'rawLog', { loop })).status).toBe(404);
  }
  expect((await valueOf('vera', 'diff', { loop, id: 'T1' })).changes[0].patch).toContain('+The token is ***');
  expect((await valueOf('vera', 'transcript', { loop, run, phase: 'build', seq: 1 })).said).toEqual([
    { type: 'text', text: 'The token is ***' },
  ]);
});

test('a foreign Host or Origin is refused, even with a token, and no answer has a CORS header', async () => {
  const { port } = new URL(site.origin);
  const foreign = [
    { host: `other.example:${port}`, origin: `http://other.example:${port}` },
    { host: `127.0.0.1.other.example:${port}`, origin: undefined },
    { origin: 'https://other.example' },
    { origin: 'http://127.0.0.1:3000' },
    { origin: 'http://tunnel.example' },
    { origin: 'null' },
  ];
  for (const headers of foreign) {
    const answers = [
      await callAs('owner', 'inbox', {}, headers),
      await ask(site.origin, '/', { method: 'GET', headers }),
      await ask(site.origin, '/api/undo', { method: 'OPTIONS', headers }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([403, 403, 403]);
    expect(answers.flatMap((each) => Object.keys(each.headers)).join()).not.toContain('access-control');
  }
  expect(
    (await callAs('owner', 'inbox', {}, { host: 'tunnel.example', origin: 'https://tunnel.example' })).status,
  ).toBe(200);
});

test('a change needs JSON and an Origin, and bad input names its fault', async () => {
  const undo = { loop, task: 'T1' };
  expect((await callAs('owner', 'undo', undo, { origin: undefined })).status).toBe(403);
  expect((await callAs('owner', 'undo', undo, { 'content-type': 'text/plain' })).status).toBe(415);
  expect((await callAs('owner', 'undo', '{')).status).toBe(400);
  expect((await callAs('owner', 'undo', undo, { 'content-length': '300000' })).status).toBe(413);
  expect((await callAs('owner', 'constructor')).status).toBe(404);
  expect((await callAs('owner', 'undo', { loop, task: 7 })).text).toContain('bad \\"task\\"');
  expect(project.commits()).toEqual(['T1: one']);
});

test('the page may not be framed or load from elsewhere, and only its own files are served', async () => {
  const { headers } = await ask(site.origin, '/', { method: 'GET' });
  expect(headers['content-security-policy']).toMatch(/default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  for (const path of ['/../package.json', '/%2e%2e/build-id', '//etc/passwd', '/main.js/../../cli/main.js'])
    expect((await ask(site.origin, path, { method: 'GET' })).status).toBe(404);
});

test('only a kept artifact is read: no other path, and nothing through a link', async () => {
  const [{ path }] = (await valueOf('vera', 'inbox')).items[0].artifacts;
  expect(atob((await valueOf('vera', 'artifact', { loop, path })).base64)).toBe('The token is ***\n');
  const statusOf = async (asked: string) => (await callAs('owner', 'artifact', { loop, path: asked })).status;
  const [key, folder] = [join(machine.home, 'key'), dirname(path)];
  const runRecord = join(machine.home, 'checkouts', loop, 'runs', run, 'run.json');
  for (const other of [key, runRecord, `${folder}/../stdout`, `${folder}/./notes.txt`, 'notes.txt', `${path}\0`])
    expect([other, await statusOf(other)]).toEqual([other, 403]);

  renameSync(folder, `${folder}-moved`);
  symlinkSync(`${folder}-moved`, folder);
  expect(await statusOf(path)).toBe(403);
  rmSync(folder);
  renameSync(`${folder}-moved`, folder);
  rmSync(path);
  symlinkSync(key, path);
  expect(await statusOf(path)).toBe(403);
});

test('of the same decision sent three times at once, one is made', async () => {
  const [{ version }] = (await valueOf('dan', 'inbox')).items;
  const answers = await Promise.all([1, 2, 3].map(() => callAs('dan', 'undo', { loop, task: 'T1', version })));
  expect(answers.map(({ text }) => JSON.parse(text).error?.kind ?? 'made').sort()).toEqual([
    'made',
    'outdated',
    'outdated',
  ]);
  expect(project.commits()).toEqual(['T1: one', 'Revert "T1: one"']);
});

test.each([
  [['web', '--url', 'https://tunnel.example/ralph'], /--url must be an address with no path/],
  [['access', 'add', 'eve'], /Give --role view/],
  [['access', 'add', 'eve', '--role', 'owner'], /Give --role view/],
  [['access', 'add', 'Owner', '--role', 'view'], /Choose another name/],
  [['access', 'add', 'VERA', '--role', 'decide'], /has a key already/],
  [['access', 'add', 'a\nRalph-Task: T1', '--role', 'view'], /A name may have/],
  [['access', 'remove', 'nobody'], /No person or device/],
])('%j is bad usage', async (args, message) => {
  expect(await machine.cli(args)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
});
