// Your own cluster: `ralph-client worker` on each machine, over plain gRPC or TLS.
import { beforeAll, expect, test } from '@jest/globals';
import { addressOf, startWorker, temporal } from '../support/cluster.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { until, write } from '../support/scratch.js';
import { makeCertificates, tlsEndpoint } from '../support/tls-endpoint.js';

const server = new Machine();
const file = makeCertificates();
const trust = { TEMPORAL_TLS_SERVER_CA_CERT_PATH: file('ca.pem') };
let address: string;

beforeAll(async () => {
  address = await addressOf(server);
  for (const name of ['team', 'bare']) await temporal(server, address, 'operator', 'namespace', 'create', '-n', name);
});

async function expectToBuild(machine: Machine): Promise<void> {
  const project = new Project(machine, { tasks: ['one'] });
  const { workflowId, outcome } = await project.start('build');
  expect(outcome).toBe('complete');
  await until(async () => (await machine.cli(['list'])).stdout.includes(workflowId));
  expect(await machine.runtime()).toMatchObject({ serverPid: null });
}

async function expectRefused(machine: Machine, env: Record<string, string>, why = /./): Promise<void> {
  const { exitCode, stderr } = await machine.cli(['list'], { env });
  expect(exitCode).toBe(1);
  expect(stderr).toContain(`Temporal at 127.0.0.1:`);
  expect(stderr).toMatch(why);
}

test("two workers with different homes each run only their own checkout's loop", async () => {
  const env = { TEMPORAL_ADDRESS: address, TEMPORAL_NAMESPACE: 'team' };
  const [first, second] = [new Machine(env), new Machine(env)];
  const early = new Project(first, { tasks: ['a', 'b'] });
  const late = new Project(second, { tasks: ['c', 'd'] });
  expect(await startWorker(first)).not.toContain('Search attributes');

  const waiting = await late.start('build', '--detach');
  expect(waiting).toMatchObject({ state: 'waiting', reason: expect.stringContaining('ralph-client worker') });
  expect(await early.start('build')).toMatchObject({ outcome: 'complete' });
  expect(late.calls()).toEqual([]);

  await startWorker(second);
  expect(await first.json(['watch', waiting.workflowId])).toMatchObject({ outcome: 'complete' });
  expect([early.commits(), late.commits()]).toEqual([
    ['a', 'b'],
    ['c', 'd'],
  ]);
  const query = ['workflow', 'count', '-n', 'team', '--query', "RalphOutcome = 'complete'"];
  await until(async () => (await temporal(server, address, ...query)).stdout.includes('Total: 2'));
});

test('TLS works from a profile, on a cluster where search attributes cannot be registered', async () => {
  const machine = new Machine({ TEMPORAL_PROFILE: 'work' });
  const endpoint = await tlsEndpoint(address, file);
  const profile = `[profile.work]\naddress = "${endpoint}"\nnamespace = "bare"\n[profile.work.tls]\nserver_ca_cert_path = "${file('ca.pem')}"\n`;
  machine.env.TEMPORAL_CONFIG_FILE = `${write(machine.root, { 'temporal.toml': profile })}/temporal.toml`;
  expect(await startWorker(machine)).toContain('Search attributes cannot be registered');
  await expectToBuild(machine);
  await expectRefused(new Machine(), { TEMPORAL_ADDRESS: endpoint, TEMPORAL_TLS: 'true' }, /certificate/);
});

test('mutual TLS works, and uses search attributes that an administrator added', async () => {
  const env = { ...trust, TEMPORAL_ADDRESS: await tlsEndpoint(address, file, { mutual: true }) };
  const machine = new Machine({
    ...env,
    TEMPORAL_TLS_CLIENT_CERT_PATH: file('client.pem'),
    TEMPORAL_TLS_CLIENT_KEY_PATH: file('client.key'),
  });
  expect(await startWorker(machine)).not.toContain('Search attributes');
  await expectToBuild(machine);
  await expectRefused(new Machine(), env);
});

test('an API key works', async () => {
  const TEMPORAL_ADDRESS = await tlsEndpoint(address, file, { apiKey: 'right-key' });
  const machine = new Machine({ ...trust, TEMPORAL_ADDRESS, TEMPORAL_API_KEY: 'right-key' });
  await startWorker(machine);
  await expectToBuild(machine);
  await expectRefused(machine, { TEMPORAL_API_KEY: 'wrong-key' }, /bad API key/);
});

test.each([
  [['worker'], {}, /--address or TEMPORAL_ADDRESS/],
  [['list'], { TEMPORAL_PROFILE: 'missing' }, /connection settings are not valid.*missing/],
  [['list', '--namespace', 'team'], {}, /namespace.*address/],
])('%j with %j is bad usage', async (args, env, message) => {
  expect(await new Machine(env).cli(args)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
});
