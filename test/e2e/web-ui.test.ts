// What the Web UI shows and sends, through the HTTP API that its pages use.
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { clientOf } from '../support/cluster.js';
import { FUNNEL_AGENT } from '../support/funnel.js';
import { Machine } from '../support/machine.js';
import { Project } from '../support/project.js';
import { until } from '../support/scratch.js';

const machine = new Machine();

/** Gives a response as text, with its payloads decoded. With a body, it posts. */
async function api(url: string, body?: object): Promise<string> {
  const [cookie = ''] = (await fetch(new URL('/api/v1/settings', url))).headers.getSetCookie()[0]?.split(';') ?? [];
  const headers = { cookie, 'x-csrf-token': cookie.replace('_csrf=', '') };
  const response = await fetch(url, body && { method: 'POST', headers, body: JSON.stringify(body) });
  expect(response.status).toBe(200);
  return (await response.text()).replace(/"data": ?"([^"]*)"/g, (_, data: string) =>
    Buffer.from(data, 'base64').toString(),
  );
}

test('a loop can be found, read, paused, resumed and stopped', async () => {
  const agent = 'echo "Looking at $TASK"; hold $TASK; work; tick';
  const project = new Project(machine, { tasks: ['one', 'two', 'three'], agent });
  const { workflowId } = await project.start('build', '--detach');
  const page = (await project.cli(['ui'])).stdout;
  expect(page).toBe(
    `${(await machine.runtime()).uiUrl}/namespaces/default/workflows/${encodeURIComponent(workflowId)}`,
  );
  const loop = page.replace('/namespaces', '/api/v1/namespaces');
  const details = () => api(`${loop}/query/__temporal_workflow_metadata`, {});
  const finds = (query: string) =>
    until(async () =>
      (await api(loop.replace(/\/[^/]*$/, `?query=${encodeURIComponent(query)}`))).includes(workflowId),
    );

  await until(async () => (await api(loop)).includes('Looking at one'));
  expect(await api(loop)).toContain('project: build');
  expect(await api(`${loop}/history`)).toContain('1. Invoke agent: one');
  expect(await details()).toMatch(/Project:\W+project.*Phase:\W+build.*Working on:\W+one.*0 of 3 done/);

  await api(`${loop}/signal/pause`, {});
  project.release('one');
  await finds("RalphProject = 'project' AND RalphPhase = 'build' AND RalphState = 'paused'");
  expect(await details()).toMatch(/State:\W+paused.*1 of 3 done.*in 1 iteration\b.*Last verdict:\W+done: one/);

  await api(`${loop}/signal/resume`, {});
  await project.held('two');
  await api(`${loop}/signal/STOP`, {});
  project.release('two');
  await finds("RalphOutcome = 'stopped'");
  expect(project.commits()).toEqual(['one', 'two']);
  await finds("RalphReason = 'Stopped on request.'");
  expect(await details()).toMatch(/State:\W+stopped: Stopped on request/);
  expect(await api(`${loop}/history`)).toContain('Finish: stopped. Stopped on request.');

  const given = await machine.cli(['ui', workflowId, '--url', 'https://temporal.example.com/']);
  expect(given.stdout).toBe(page.replace(new URL(page).origin, 'https://temporal.example.com'));
});

test("the manual's filter lists a run of two phases with lanes once, with its outcome and its reason", async () => {
  const agent = `[ "$TASK" != two ] || { echo '<needs-human>Which colour?</needs-human>'; exit; }\n${FUNNEL_AGENT}`;
  const project = new Project(machine, { agent, name: 'phases', files: { 'specs/a.md': 'A tool.\n' } });
  const { workflowId, reason } = await project.run('plan-build', '--parallel', '2');
  const filter = /```text\n(RalphKind.*)\n```/.exec(readFileSync('docs/remote.md', 'utf8'))![1];
  const client = await clientOf(machine);
  const listed = await until(async () => {
    const found = [];
    for await (const each of client.workflow.list({ query: `${filter} AND RalphOutcome = 'needs-human'` }))
      found.push(each);
    return found.length > 0 && found;
  });
  expect(listed).toMatchObject([{ workflowId, searchAttributes: { RalphReason: [reason] } }]);
});
