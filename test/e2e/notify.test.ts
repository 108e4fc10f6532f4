import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { atEnd, until } from '../support/scratch.js';

const machine = Machine.shared();

/** A webhook that answers 500 to its first `failures` calls. */
async function webhook(failures = 0) {
  const bodies: Record<string, unknown>[] = [];
  const server = createServer((request, response) => {
    void json(request).then((body) => {
      response.writeHead(bodies.push(body as never) > failures ? 200 : 500).end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close());
  return { bodies, flag: `--notify-url=http://127.0.0.1:${(server.address() as AddressInfo).port}/hook` };
}

test('the end is posted as JSON, again after a failure, and the command gets it once', async () => {
  const { bodies, flag } = await webhook(1);
  const project = new Project(machine, { tasks: ['one'] });
  const { workflowId } = await project.run('build', flag, '--notify-cmd', '{ echo "$RALPH_EVENT"; cat; } >>notices');
  expect(bodies).toHaveLength(2);
  const text = expect.stringMatching(/^project \(build\) \[1 checked\] ended complete: .* 1\/1 tasks done/);
  expect(bodies[1]).toMatchObject({ event: 'ended', outcome: 'complete', workflowId, tasks: { done: 1 }, text });
  expect(project.read('notices')).toBe(`ended\n${JSON.stringify(bodies[1])}\n`);
});

test("the Slack form is one text, in which an agent's words call nobody", async () => {
  const { bodies, flag } = await webhook();
  const project = new Project(machine, { tasks: ['one'], agent: 'echo "Ask <!channel> & wait"' });
  await project.run('build', flag, '--notify-format=slack', '--max-no-progress=1');
  expect(bodies).toEqual([{ text: expect.stringMatching(/ended stuck.*Ask &lt;!channel&gt; &amp; wait/) }]);
});

test('a wait for approval is announced once, however often the loop wakes', async () => {
  const { bodies, flag } = await webhook();
  const project = new Project(machine, { tasks: ['one', 'two'] });
  await project.start('build', '--step', '--detach', flag);
  await until(() => bodies.length);
  await project.json('pause');
  await project.json('resume');
  await project.json('steer', 'Be brief.');
  await project.json('stop');
  await project.json('watch');
  expect(bodies.map(({ event }) => event)).toEqual(['needs-person', 'ended']);
});

test('a long wait is announced with its end, and a cooldown is not', async () => {
  const { bodies, flag } = await webhook();
  const agent =
    'if [ $CALL = 1 ]; then work; tick; bill 0; else fail "Claude AI usage limit reached|$(($(date +%s) + 7200))"; fi';
  const project = new Project(machine, { tasks: ['one', 'two'], agent });
  await project.start('build', '--agent-output=claude', '--cooldown=1h', '--detach', flag);
  await project.status(({ reason }) => reason === 'cooldown');
  await project.json('resume');
  const { wakeAt } = await project.status(({ reason }) => reason?.includes('limit'));
  await until(() => bodies.length);
  await project.json('stop');
  await project.json('watch');
  expect(bodies).toMatchObject([{ event: 'waiting', wakeAt }, { event: 'ended' }]);
});

test('a webhook and a command that always fail are tried four times, and the loop still completes', async () => {
  const { bodies, flag } = await webhook(Infinity);
  const project = new Project(machine, { tasks: ['one'] });
  const result = await project.run('build', flag, '--notify-cmd', 'printf x >>tries; exit 1');
  expect(result).toMatchObject({ exitCode: 0, outcome: 'complete' });
  expect([bodies.length, project.read('tries')]).toEqual([4, 'xxxx']);
});
