import { expect, test } from '@jest/globals';
import { Machine } from '../support/machine.js';
import { mcpIn, PROTOCOLS } from '../support/mcp.js';
import { planOf, Project } from '../support/project.js';
import { requestOf } from '../support/requests.js';

const machine = Machine.shared();
const env = { RALPH_AGENT_OUTPUT: 'claude' };

test.each(PROTOCOLS)(
  'a client of %s adds a request once, waits for it, and reads its report and its diff',
  async (protocol) => {
    const project = new Project(machine, { tasks: ['not this'], agent: 'work; tick; bill 0.25', env });
    const { client, call, waitFor } = await mcpIn(project, protocol, { flags: ['--max-cost', '2'] });
    expect(client.getNegotiatedProtocolVersion()).toBe(protocol);
    const { tools } = await client.listTools();
    expect(
      tools
        .map(({ name }) => name)
        .sort()
        .join(' '),
    ).toBe('add answer check_plan diff inbox report status steer stop wait');
    for (const tool of tools)
      expect(tool).toMatchObject({ inputSchema: { type: 'object' }, outputSchema: { type: 'object' } });

    const [text, name] = [`Say hello ${protocol.slice(0, 4)}`, `say-hello-${protocol.slice(0, 4)}`];
    const twice = await Promise.all([1, 2].map(() => call('add', { text, maxCostUsd: 100 })));
    expect(twice.map((each) => `${each.name} ${each.isNew}`).sort()).toEqual([`${name} false`, `${name} true`]);
    expect((await requestOf(project, name)).maxCostUsd).toBe(2);
    expect(await waitFor(name)).toMatchObject({
      state: 'ready',
      costUsd: 0.25,
      next: expect.stringContaining(`land ${name}`),
    });
    expect(await call('add', { text, maxCostUsd: 100 })).toMatchObject({ name, isNew: false, state: 'ready' });
    expect(await call('report', { name })).toMatchObject({
      tasks: [{ title: text, state: 'done', evidence: 'checked' }],
    });
    expect(await call('diff', { name })).toMatchObject({
      files: [`${text}.txt +1 -0`],
      patch: expect.stringContaining(`+${text}`),
    });
    expect((await call('status')).work).toMatchObject([{ name, state: 'ready' }]);
    expect([project.calls().length, project.commits()]).toEqual([1, []]);
  },
);

test('it checks a plan, names what is wrong with a call, and passes on a question, guidance and a stop', async () => {
  const agent = `if grep -q Blue "$PROMPT"; then hold paint; else bill 0 '<needs-human>Which colour?</needs-human>'; fi`;
  const project = new Project(machine, {
    tasks: ['not this'],
    agent,
    env,
    files: { 'a.md': planOf('T1: a (depends on: T9)') },
  });
  const { call, waitFor } = await mcpIn(project, '2026-07-28');
  expect(await call('check_plan', { file: 'a.md' })).toMatchObject({
    open: 1,
    problems: [expect.stringContaining('T9')],
    checks: ['sh check.sh'],
  });
  const refusals: [string, Record<string, unknown>, string][] = [
    ['add', { text: 'No cap' }, 'Adding needs a cap'],
    ['add', { text: 'No cap', maxCostUsd: 0 }, 'maxCostUsd'],
    ['add', { text: '', maxCostUsd: 1 }, 'The request is empty'],
    ['add', { text: 'x'.repeat(50_001), maxCostUsd: 1 }, 'longer than the limit'],
    ['add', { text: 'Elsewhere', maxCostUsd: 1, dir: 'none' }, 'is not a folder'],
    ['wait', { name: 'no-such' }, '"no-such"'],
  ];
  for (const [tool, input, message] of refusals) expect((await call(tool, input)).error).toContain(message);
  expect(await call('status')).toEqual({ work: [] });

  const { name } = await call('add', { text: 'Paint the shed', maxIterations: 5 });
  expect(await waitFor(name)).toMatchObject({ state: 'question', question: 'Which colour?' });
  expect((await call('inbox')).items).toContainEqual(expect.objectContaining({ kind: 'question', name }));
  await call('answer', { name, text: 'Blue' });
  await project.held('paint');
  expect(await call('wait', { name, seconds: 0.1 })).toMatchObject({
    isUnderWay: true,
    detail: 'Working on: Paint the shed',
  });
  expect(await call('steer', { name, text: 'Twice.' })).toEqual({ message: 'That goes into the next prompt.' });
  await call('stop', { name, now: true });
  expect(await waitFor(name)).toMatchObject({ state: 'stopped' });
  expect((await call('answer', { name, text: 'Go on' })).error).toContain('has no open question');
});

test("a loop's own agent is offered nothing that works", async () => {
  const { client, call } = await mcpIn(new Project(machine), '2025-11-25', { env: { RALPH_CALL: '/a/call' } });
  expect((await client.listTools()).tools).toHaveLength(1);
  expect((await call('add', { text: 'More', maxIterations: 1 })).error).toContain("a loop's own agent cannot add work");
});
